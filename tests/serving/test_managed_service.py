"""A broker as a hosted service sets one up: SCRAM logins, ACLs, and a policy for new topics."""

import json
import os
import subprocess
from itertools import product

import pytest
from confluent_kafka.admin import (
    AclBinding,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)
from jgo.maven import MavenContext
from jgo.parse import Coordinate

from photolore.client import Client
from photolore.errors import BrokerError
from photolore.streams.broker_java import find_java, kafka_jars
from photolore.streams.cluster import open_cluster
from photolore.streams.connection import Connection
from photolore.system.cache import cache_folder
from tests.kafka_broker import Broker
from tests.support import photolore
from tests.workers import PATIENCE, Outsider, eventually

pytestmark = pytest.mark.kafka
PASSWORD = "correct-horse-battery"
# As in docs/operations.md.
WORKER = {
    "topic labeled reference unlabeled": "read describe_configs",
    "topic annotations rejected": "write describe_configs",
    "topic examples control": "read write describe_configs",
    "group intake annotators": "read",
}
PRODUCER = {"topic unlabeled": "write"}
TEACHER = {"topic labeled": "write"}
CONSUMER = {"topic annotations": "read"}
REANNOTATOR = {
    "topic unlabeled": "read write describe_configs",
    "group annotators": "describe",
    "transactional_id reannotate": "write",
}
POLICY = """
import java.util.*;
import org.apache.kafka.common.errors.PolicyViolationException;

public class Policy implements org.apache.kafka.server.policy.CreateTopicPolicy {
    public void validate(RequestMetadata topic) {
        var allowed = Set.of("cleanup.policy", "max.message.bytes", "retention.ms");
        if (!topic.topic().startsWith("__") && !allowed.containsAll(topic.configs().keySet()))
            throw new PolicyViolationException("this service does not allow such settings");
    }
    public void configure(Map<String, ?> configs) {}
    public void close() {}
}
"""


class Service(Broker):
    def _launch(self, command):
        command[command.index("-cp") + 1] += f":{self.data}"
        return super()._launch(command)

    def login(self, prefix, name, rights, mechanism="SCRAM-SHA-512"):
        """A new user with exactly these rights, as the options and environment of a command."""
        admin, user = Outsider(self.address, prefix).admin, f"{prefix}-{name}"
        info = ScramCredentialInfo(ScramMechanism[mechanism.replace("-", "_")], 4096)
        made = admin.alter_user_scram_credentials(
            [UserScramCredentialUpsertion(user, info, PASSWORD.encode())]
        )
        for resources, operations in rights.items():
            kind, *names = resources.split()
            for one, may in product(names, operations.split()):
                rule = kind, f"{prefix}.{one}", "literal", f"User:{user}", "*", may, "allow"
                made = made | admin.create_acls([AclBinding(*rule)])
        for future in made.values():
            future.result(PATIENCE)
        place = ["--broker", self.addresses["SASL_PLAINTEXT"], "--prefix", prefix]
        return [*place, "--sasl-username", user, "--sasl-mechanism", mechanism]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    data = tmp_path_factory.mktemp("service")
    (data / "Policy.java").write_text(POLICY)
    # Eclipse's compiler, as a Java runtime need not have one.
    maven = MavenContext(repo_cache=cache_folder("tests"))
    compiler = maven.create_dependency(Coordinate.parse("org.eclipse.jdt:ecj:3.43.0")).artifact
    javac = [find_java(), "-jar", compiler.resolve(), "-17", "-proc:none"]
    jars = os.pathsep.join(map(str, kafka_jars().glob("kafka-clients*.jar")))
    subprocess.run([*javac, "-cp", jars, data / "Policy.java"], check=True)
    scram = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
    properties = {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",  # the tests' administrator, on the listener with no login
        "create.topic.policy.class.name": "Policy",
        "sasl.enabled.mechanisms": "SCRAM-SHA-256,SCRAM-SHA-512",
        "listener.name.sasl_plaintext.scram-sha-256.sasl.jaas.config": scram,
        "listener.name.sasl_plaintext.scram-sha-512.sasl.jaas.config": scram,
    }
    with Service(data, properties, listeners=["SASL_PLAINTEXT"]) as broker:
        yield broker
        broker.kill()


@pytest.fixture(autouse=True)
def _password(_no_ambient_settings, monkeypatch):
    monkeypatch.setenv("PHOTOLORE_SASL_PASSWORD", PASSWORD)


async def test_topics_are_made_with_the_settings_that_the_service_allows(service, prefix, caplog):
    async with open_cluster(Connection(service.address, prefix)) as cluster:
        examples = cluster.topics[cluster.names.examples]
    assert (examples.configs["cleanup.policy"], examples.max_bytes) == ("compact", 8 << 20)
    assert "refused delete.retention.ms=604800000, max.compaction.lag.ms" in caplog.text


async def test_each_role_works_with_its_least_rights_and_no_more(service, prefix, serve, concepts):
    async with open_cluster(Connection(service.address, prefix)):
        pass
    producer = service.login(prefix, "producer", PRODUCER, "SCRAM-SHA-256")
    teacher, consumer, reannotator, working = (
        service.login(prefix, name, rights)
        for name, rights in enumerate([TEACHER, CONSUMER, REANNOTATOR, WORKER])
    )
    worker = serve(*working, "--vocabulary", concepts).ready()
    upload, label = json.dumps({"id": "p", "tags": ["sky"]}), '{"id": "a", "concepts": ["dog"]}'
    photolore("publish", "-", *producer, stdin=upload)
    photolore("publish", "-", *teacher, stdin=label)
    Outsider(service.address, prefix).send("unlabeled", [("bad", "{")])
    Outsider(service.address, prefix).rejections(at_least=1)
    eventually(lambda: worker.status()["photos"] == 1)
    photolore("reannotate", *reannotator)
    login = {"sasl_username": consumer[5], "sasl_password": PASSWORD}
    connection = Connection(consumer[1], prefix, sasl_mechanism="SCRAM-SHA-512", **login)
    async with Client(connection) as client:
        assert [update.id async for update in client.follow(to_end=True)] == ["p", "p"]
        with pytest.raises(BrokerError, match=r"unlabeled .* denies .* needs Write"):
            await client.withdraw("p")
    assert "WARNING" not in worker.log
    assert f"{prefix}.labeled" in photolore("publish", "-", *producer, stdin=label, status=1).stderr


@pytest.mark.parametrize(
    ("lacking", "named"),
    [
        ({"topic examples control": "read write"}, "DescribeConfigs on"),
        ({"group intake annotators": "describe"}, "GroupAuthorizationFailed"),
    ],
)
async def test_a_worker_that_lacks_a_right_stops_and_says_which(
    service, prefix, serve, concepts, lacking, named
):
    async with open_cluster(Connection(service.address, prefix)):
        pass
    worker = serve(*service.login(prefix, "worker", WORKER | lacking), "--vocabulary", concepts)
    assert worker.process.wait(PATIENCE) == 1
    assert named in worker.log
    assert "Traceback" not in worker.log


async def test_a_wrong_scram_password_is_named(service, prefix):
    _, address, _, _, _, user, _, mechanism = service.login(prefix, "ada", {})
    login = {"sasl_mechanism": mechanism, "sasl_username": user, "sasl_password": "wrong"}
    with pytest.raises(BrokerError, match="refused the SCRAM-SHA-512 login"):
        (await Connection(address, **login).open_socket()).close()
