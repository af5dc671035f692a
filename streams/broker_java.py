"""What the local broker runs on: the user's Java, and Apache Kafka's jars from Maven Central."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

from photolore.errors import BrokerError
from photolore.system.cache import cache_folder

KAFKA_VERSION = "4.3.2"
OLDEST_JAVA = 17
_ARTIFACTS = (f"org.apache.kafka:kafka_2.13:{KAFKA_VERSION}", "org.slf4j:slf4j-simple:1.7.36")
_INSTALL = (
    f"Install Java {OLDEST_JAVA} or newer (such as `apt install default-jre-headless`"
    " or `brew install openjdk`), and put it on PATH or set JAVA_HOME."
)


def find_java() -> str:
    """The `java` of JAVA_HOME, else of PATH, if it is new enough for Kafka."""
    home = os.environ.get("JAVA_HOME")
    java = (home and shutil.which(Path(home, "bin", "java"))) or shutil.which("java")
    if not java:
        raise BrokerError(f"Kafka needs Java, and none was found. {_INSTALL}")
    said = subprocess.run([java, "-version"], capture_output=True, text=True, check=False).stderr
    version = re.search(r'version "(?:1\.)?(\d+)', said)
    if not version:
        raise BrokerError(f"{java} does not run: {said.strip()}\n{_INSTALL}")
    if int(version[1]) < OLDEST_JAVA:
        raise BrokerError(f"{java} is Java {version[1]}, too old for Kafka. {_INSTALL}")
    return str(Path(java).absolute())


def kafka_jars() -> Path:
    """The folder of Kafka's jars. The first call downloads them."""
    cache = cache_folder("kafka").absolute()
    jars = cache / KAFKA_VERSION
    with FileLock(cache / "lock"):
        if not jars.is_dir():
            # The folder appears whole or not at all, so a broken download is never used.
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                _download(Path(scratch, "repository"), Path(scratch, "jars"))
                Path(scratch, "jars").rename(jars)
    return jars


def _download(repository: Path, jars: Path) -> None:
    from jgo.maven import MavenContext
    from jgo.parse import Coordinate
    from tqdm import tqdm

    tqdm.write(f"Downloading Apache Kafka {KAFKA_VERSION} (40 MB), once.", file=sys.stderr)
    jars.mkdir()
    maven = MavenContext(repo_cache=repository, timeout=60)
    try:
        wanted = [maven.create_dependency(Coordinate.parse(name)) for name in _ARTIFACTS]
        named, needed = maven.resolver.resolve(wanted)
        for dependency in tqdm([*named, *needed], unit="jar", disable=None, leave=False):
            jar = dependency.artifact.resolve()
            jar.rename(jars / jar.name)
    except (OSError, RuntimeError) as error:
        raise BrokerError(
            f"Kafka could not be downloaded from Maven Central: {error}\n"
            "Check the network (HTTPS_PROXY is honoured), and try again."
        ) from None
