"""The options that say how to reach Kafka."""

from functools import wraps
from pathlib import Path
from typing import Any

import click

from photolore.cli.options import (
    Command,
    Decorator,
    Listed,
    map_option,
    option,
    read_pairs,
    together,
)

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_OPTIONS: dict[str, dict[str, Any]] = {
    "prefix": {"default": "photos", "help": "Starts the names of the topics and consumer groups."},
    "topic": {
        "type": Listed(),
        "multiple": True,
        "callback": read_pairs,
        "metavar": "KIND=NAME",
        "help": "Use a topic of your own as unlabeled, labeled, reference, annotations or rejected."
        " An input is only ever read. May be repeated.",
    },
    "schema_registry": {
        "metavar": "URL",
        "help": "Read Avro and JSON that name a schema in this registry. With a login in the URL,"
        " prefer the variable, which `ps` does not show.",
    },
    "annotation_format": {
        "type": click.Choice(["json", "avro", "json-schema"], case_sensitive=False),
        "default": "json",
        "help": "How workers write annotations. All but json need --schema-registry.",
    },
    "tls": {"is_flag": True, "help": "Reach Kafka over TLS."},
    "tls_ca": {"type": _FILE, "help": "The brokers' certificate authority (PEM). Implies --tls."},
    "tls_cert": {"type": _FILE, "help": "This client's certificate (PEM). Implies --tls."},
    "tls_key": {"type": _FILE, "help": "The key of that certificate (PEM)."},
    "tls_key_password": {
        "help": "Unlocks that key. Prefer the variable, which `ps` does not show."
    },
    "sasl_mechanism": {
        "type": click.Choice(["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"], case_sensitive=False),
        "default": "PLAIN",
        "help": "How to log in to Kafka.",
    },
    "sasl_username": {"help": "Log in to Kafka with SASL, under this name."},
    "sasl_password": {"help": "Its password. Prefer the variable, which `ps` does not show."},
    "sasl_plaintext": {
        "is_flag": True,
        "help": "Allow the PLAIN login without TLS to other machines, which exposes the password.",
    },
    "compression": {
        "type": click.Choice(["gzip", "snappy", "lz4", "zstd"], case_sensitive=False),
        "help": "Compress what is sent. Every codec is read, whatever this says.",
    },
    "partitions": {
        "type": click.IntRange(min=1),
        "default": 6,
        "help": "The partitions of each topic that has to be created.",
    },
    "replication": {
        "type": click.IntRange(min=1),
        "help": "Their replicas. By default 3, or all the brokers of a smaller cluster.",
    },
}


def kafka_options(*, default_broker: str | None = None, passes_map: bool = False) -> Decorator:
    """Add the options, and pass them on as one `connection`: None if there is no broker.

    A command that needs the map even then gets it as `event_map`, if this `passes_map`.
    """
    broker_option = option(
        "--broker",
        default=default_broker,
        metavar="HOST:PORT",
        help="Kafka's address, or several with commas between.",
    )
    others = [option("--" + name.replace("_", "-"), **rest) for name, rest in _OPTIONS.items()]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_connection(broker: str | None, **given: Any) -> Any:
            fields = {name: given.pop(name) for name in _OPTIONS}
            fields["map"] = given["event_map"] if passes_map else given.pop("event_map")
            if broker is None:
                return command(connection=None, **given)
            import logging

            from photolore.streams.connection import Connection

            # It logs each retry, ten a second. What matters reaches the user as our own messages.
            logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
            return command(connection=Connection(broker, **fields), **given)

        return together(broker_option, map_option, *others)(with_connection)

    return decorate


client_options = kafka_options(default_broker="127.0.0.1:9092")
