"""How to reach a Kafka cluster, and how to create topics on it."""

import asyncio
import logging
import re
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from aiokafka import errors
from aiokafka.conn import collect_hosts, create_conn
from aiokafka.helpers import create_ssl_context

from photolore.errors import BrokerError, UsageError
from photolore.streams.topics import Topics

_SECONDS_TO_CONNECT = 10
_SECONDS_TO_CLOSE = 3
_REFUSED_LOGINS = (
    errors.SaslAuthenticationFailed,
    errors.UnsupportedSaslMechanismError,
    errors.IllegalSaslStateError,
)
_closing: set[asyncio.Future[Any]] = set()
log = logging.getLogger(__name__)


class BrokerUnavailable(BrokerError):
    """Kafka cannot be used now, and trying again may work."""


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
    """By default 3, or as many as there are brokers."""

    def __post_init__(self) -> None:
        if "@" in self.broker:
            raise UsageError("--broker takes HOST:PORT; give a login with --sasl-username")
        for address in self.broker.split(","):
            found = re.fullmatch(r"(\[[\w:.]+\]|[\w.-]+)(?::(\d{1,5}))?", address.strip())
            if not found or int(found[2] or 0) > 65535:
                raise UsageError(
                    f"--broker takes HOST:PORT, such as localhost:9092, not {address!r}"
                )
        if not re.fullmatch(r"[A-Za-z0-9._-]{1,200}", self.prefix):
            raise UsageError(f"the prefix {self.prefix!r} may hold only A-Z, a-z, 0-9, . _ and -")
        if bool(self.sasl_username) != bool(self.sasl_password):
            raise UsageError("SASL needs both --sasl-username and PHOTOLORE_SASL_PASSWORD")
        if self.tls_key and not self.tls_cert:
            raise UsageError("--tls-key needs --tls-cert")

    @cached_property
    def topics(self) -> Topics:
        return Topics(self.prefix)

    def arguments(self) -> dict[str, Any]:
        """The keyword arguments of any aiokafka client. They hold the secrets."""
        servers = [address.strip() for address in self.broker.split(",")]
        return {"bootstrap_servers": servers, "client_id": "photolore", **self._security}

    @cached_property
    def _security(self) -> dict[str, Any]:
        context = self._tls_context() if self.tls or self.tls_ca or self.tls_cert else None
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

    async def reach(self) -> None:
        """Log in to one broker, or say why not: aiokafka's clients keep the cause to themselves."""
        cause: Exception | None = None
        for host, port, _ in collect_hosts(self.arguments()["bootstrap_servers"]):
            try:
                link = await create_conn(
                    host, port, request_timeout_ms=_SECONDS_TO_CONNECT * 1000, **self._security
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
            except (OSError, errors.KafkaError) as error:
                cause = error
            else:
                link.close()
                return
        raise BrokerUnavailable(
            f"cannot reach Kafka at {self.broker} ({described(cause)}). Is it running, and does it"
            " want TLS or SASL? `photolore broker` starts a local one"
        )

    @asynccontextmanager
    async def explained(self) -> AsyncIterator[None]:
        """Turn aiokafka's errors into `BrokerError`s."""
        try:
            yield
        except (
            errors.TopicAuthorizationFailedError,
            errors.GroupAuthorizationFailedError,
        ) as error:
            raise BrokerError(
                f"Kafka at {self.broker} denies access ({error}). Grant it for the topics and"
                f" groups that start with {self.prefix}."
            ) from error
        except (errors.KafkaError, TimeoutError) as error:
            raise BrokerUnavailable(f"Kafka at {self.broker} failed: {described(error)}") from error


def described(error: BaseException | None) -> str:
    return str(error).rstrip(".") or type(error).__name__


async def close_client(close: Callable[[], Awaitable[Any]]) -> None:
    """Close an aiokafka client. With its broker gone that takes long, so it finishes unwatched."""
    task = asyncio.ensure_future(close())
    _closing.add(task)
    task.add_done_callback(_closed)
    await asyncio.wait([task], timeout=_SECONDS_TO_CLOSE)


def _closed(task: asyncio.Future[Any]) -> None:
    _closing.discard(task)
    if not task.cancelled() and task.exception():
        log.debug("a Kafka client failed to close: %s", task.exception())
