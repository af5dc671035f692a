"""How to reach a Kafka cluster and log in to it."""

import asyncio
import re
import ssl
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from aiokafka import errors
from aiokafka.helpers import create_ssl_context

from photolore.errors import BrokerError, UsageError
from photolore.events.map_files import MapSource
from photolore.events.mapping import EventMap, open_map
from photolore.streams.aiokafka_internals import Address, Socket, connect
from photolore.streams.topics import Topics
from photolore.system.network import is_loopback

_SECONDS_TO_CONNECT = 10
_REFUSED_LOGINS = (
    errors.SaslAuthenticationFailed,
    errors.UnsupportedSaslMechanismError,
    errors.IllegalSaslStateError,
)


class BrokerUnavailable(BrokerError):
    """Kafka cannot be used now, and trying again may work."""


class RegistryUnavailable(BrokerUnavailable):
    """Nor can the schema registry."""


@dataclass(frozen=True)
class Connection:
    """One group's place on one cluster."""

    broker: str
    """HOST:PORT, or several with commas between."""
    prefix: str = "photos"
    tls: bool = False
    """Implied by `tls_ca` and `tls_cert`."""
    tls_ca: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_key_password: str | None = field(default=None, repr=False)
    sasl_mechanism: str = "PLAIN"
    sasl_username: str | None = None
    sasl_password: str | None = field(default=None, repr=False)
    compression: str | None = None
    partitions: int = 6
    replication: int | None = None
    """By default 3, or as many as the cluster is meant to have brokers."""
    sasl_plaintext: bool = False
    """Allows the PLAIN login without TLS beyond this machine."""
    topic: Mapping[str, str] = field(default_factory=dict, hash=False)
    """By kind, such as `unlabeled`: a topic of the site's own."""
    map: MapSource | EventMap | None = field(default=None, hash=False)
    schema_registry: str | None = field(default=None, repr=False)
    annotation_format: str = "json"

    def __post_init__(self) -> None:
        if "@" in self.broker:
            raise UsageError("--broker takes HOST:PORT; give a login with --sasl-username")
        if not re.fullmatch(r"[A-Za-z0-9._-]{1,200}", self.prefix):
            raise UsageError(f"the prefix {self.prefix!r} may hold only A-Z, a-z, 0-9, . _ and -")
        if bool(self.sasl_username) != bool(self.sasl_password):
            raise UsageError("SASL needs both --sasl-username and PHOTOLORE_SASL_PASSWORD")
        if self.tls_key and not self.tls_cert:
            raise UsageError("--tls-key needs --tls-cert")
        if not re.match(r"https?://\S", self.schema_registry or "http://none"):
            raise UsageError("--schema-registry takes a URL that starts with http:// or https://")
        if self.annotation_format != "json" and not self.schema_registry:
            raise UsageError(
                f"--annotation-format {self.annotation_format} needs --schema-registry"
            )
        _ = self.topics, self.event_map  # a wrong one is named at once
        for host, _port in self._addresses:
            self.check_host(host)

    @property
    def _addresses(self) -> list[Address]:
        return [_address(one) for one in self.broker.split(",")]

    @property
    def _has_tls(self) -> bool:
        return bool(self.tls or self.tls_ca or self.tls_cert)

    def check_host(self, host: str) -> None:
        """Refuse a broker that the password would travel to in the clear."""
        is_exposed = self.sasl_username and self.sasl_mechanism == "PLAIN" and not self._has_tls
        if is_exposed and not self.sasl_plaintext and not is_loopback(host):
            raise UsageError(
                f"the password would cross the network to {host} in the clear. Add --tls, use a"
                " SCRAM --sasl-mechanism, or allow this with --sasl-plaintext"
            )

    @cached_property
    def topics(self) -> Topics:
        return Topics(self.prefix, self.topic)

    @cached_property
    def event_map(self) -> EventMap | None:
        return open_map(self.map)

    @cached_property
    def security(self) -> dict[str, Any]:
        """Keyword arguments for any aiokafka client. They hold the secrets."""
        context = self._tls_context() if self._has_tls else None
        protocol = "SSL" if context else "PLAINTEXT"
        return {
            "security_protocol": f"SASL_{protocol}" if self.sasl_username else protocol,
            "ssl_context": context,
            "sasl_mechanism": self.sasl_mechanism,
            "sasl_plain_username": self.sasl_username,
            "sasl_plain_password": self.sasl_password,
        }

    def _tls_context(self) -> ssl.SSLContext:
        try:
            return create_ssl_context(
                cafile=self.tls_ca,
                certfile=self.tls_cert,
                keyfile=self.tls_key,
                # With no password at all, OpenSSL would wait for one on the terminal.
                password=self.tls_key_password or "",
            )
        except OSError as error:
            files = ", ".join(map(str, filter(None, (self.tls_ca, self.tls_cert, self.tls_key))))
            raise UsageError(
                f"cannot load {files}. They must be PEM files, and a locked key needs"
                f" PHOTOLORE_TLS_KEY_PASSWORD ({error})"
            ) from None

    async def open_socket(self, others: Sequence[Address] = ()) -> Socket:
        """To whichever broker answers first, so that a frozen one costs nothing."""
        tries = [asyncio.create_task(self._log_in(*one)) for one in {*self._addresses, *others}]
        socket = cause = None
        try:
            for attempt in asyncio.as_completed(tries):
                try:
                    return (socket := await attempt)
                except (OSError, errors.KafkaError) as error:
                    cause = error
        finally:
            for task in tries:
                if not task.cancel() and not task.exception() and task.result() is not socket:
                    task.result().close()
        raise BrokerUnavailable(
            f"cannot reach Kafka at {self.broker} ({described(cause)}). Is it running, and does it"
            " want TLS or SASL? `photolore broker` starts a local one"
        )

    async def _log_in(self, host: str, port: int) -> Socket:
        try:
            return await connect(
                host, port, request_timeout_ms=_SECONDS_TO_CONNECT * 1000, **self.security
            )
        except ssl.SSLCertVerificationError as error:
            raise BrokerError(
                f"the certificate of {host}:{port} is not trusted ({error.verify_message})."
                " Name its authority with --tls-ca"
            ) from None
        except _REFUSED_LOGINS as error:
            raise BrokerError(
                f"{host}:{port} refused the {self.sasl_mechanism} login of"
                f" {self.sasl_username!r} ({type(error).__name__}). Check --sasl-mechanism,"
                " --sasl-username and PHOTOLORE_SASL_PASSWORD"
            ) from None

    @asynccontextmanager
    async def explained(self) -> AsyncIterator[None]:
        """Turn aiokafka's errors into `BrokerError`s."""
        try:
            yield
        except (
            errors.TopicAuthorizationFailedError,
            errors.GroupAuthorizationFailedError,
            errors.TransactionalIdAuthorizationFailed,
        ) as error:
            raise BrokerError(
                f"Kafka at {self.broker} denies access ({error}). docs/operations.md lists the"
                " rights that a worker, a producer and a consumer need"
            ) from error
        except (errors.KafkaError, TimeoutError) as error:
            raise BrokerUnavailable(f"Kafka at {self.broker} failed: {described(error)}") from error


def _address(text: str) -> Address:
    found = re.fullmatch(r"(\[[\w:.]+\]|[\w.-]+)(?::(\d{1,5}))?", text.strip())
    if not found or int(found[2] or 0) > 65535:
        raise UsageError(f"--broker takes HOST:PORT, such as localhost:9092, not {text!r}")
    return found[1].strip("[]"), int(found[2] or 9092)


def described(error: BaseException | None) -> str:
    return str(error).rstrip(".") or type(error).__name__
