"""Knows which brokers are in the cluster, and keeps our clients away from those that have left.

A frozen broker holds its connections open and answers nothing. The cluster drops it within seconds,
and from then on no request waits for it.
"""

import asyncio
import logging
import random
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from time import monotonic
from typing import Any, TypeVar
from weakref import WeakSet

from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaError

from photolore.errors import BrokerError
from photolore.streams import aiokafka_internals as internals
from photolore.streams.aiokafka_internals import Address, Socket
from photolore.streams.connection import Connection
from photolore.streams.tasks import run_together

C = TypeVar("C")
# Long enough for a group's rebalance. No request waits that long for a broker that has left.
REQUEST_SECONDS = 30
_SECONDS_BETWEEN_LOOKS = 1
_SECONDS_BEFORE_ASKING_OTHERS = 2
_MOST_OTHERS = 3
_SECONDS_TO_CLOSE = 3
_closing: set[asyncio.Future[Any]] = set()
log = logging.getLogger(__name__)


class Brokers:
    def __init__(self, connection: Connection, socket: Socket) -> None:
        self._connection, self._socket = connection, socket
        self._asking = asyncio.Lock()
        self._gone: set[Address] = set()
        self._sockets: dict[Address, WeakSet[Socket]] = defaultdict(WeakSet)
        self._connecting: dict[asyncio.Timeout, Address] = {}
        self.live: dict[Address, int] = {}
        """Their node ids."""
        self.answered_at = monotonic()

    def client(self, kind: type[C], **options: Any) -> C:
        """One of aiokafka's clients, not yet started."""
        host, port = self._socket.host, self._socket.port
        options |= {
            "bootstrap_servers": f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
            "client_id": "photolore",
            "request_timeout_ms": REQUEST_SECONDS * 1000,
        }
        client = kind(**self._connection.security, **options)
        internals.connect_through(client, self._connect)
        return client

    async def _connect(self, host: str, port: int, **options: Any) -> Socket:
        self._connection.check_host(host)
        if (host, port) in self._gone:
            raise ConnectionError(f"{host}:{port} has left the cluster")
        async with asyncio.timeout(None) as limit:
            self._connecting[limit] = host, port
            try:
                socket = await internals.connect(host, port, **options)
            finally:
                del self._connecting[limit]
        self._sockets[host, port].add(socket)
        return socket

    async def metadata(self, names: Sequence[str] = ()) -> dict[str, Any]:
        """From the broker that answered last, or if that is slow, from the quickest of some."""
        async with self._asking:
            try:
                async with asyncio.timeout(_SECONDS_BEFORE_ASKING_OTHERS):
                    answer = await internals.ask_metadata(self._socket, names)
            except (OSError, KafkaError):
                self._socket.close()
                others = random.sample(list(self.live), min(len(self.live), _MOST_OTHERS))
                self._socket = await self._connection.open_socket(others)
                answer = await internals.ask_metadata(self._socket, names)
            except NotImplementedError:
                raise BrokerError("the broker has no topic ids; Kafka 2.8 or later does") from None
        self.answered_at = monotonic()
        if live := {(one["host"], one["port"]): one["node"] for one in answer["brokers"]}:
            self._note(live)
        return answer

    def _note(self, live: dict[Address, int]) -> None:
        for host, _ in live:
            self._connection.check_host(host)
        left = self.live.keys() - live.keys()
        self.live, self._gone = live, (self._gone | left) - live.keys()
        for address in left:
            log.warning("the broker %s:%d has left the cluster; going on with the others", *address)
            for socket in self._sockets.pop(address, ()):
                internals.break_off(socket)
        for limit, address in self._connecting.items():
            if address in left and not limit.expired():
                limit.reschedule(0)

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            with suppress(OSError, KafkaError, BrokerError):
                await self.metadata()

    def close(self) -> None:
        self._socket.close()


@asynccontextmanager
async def started(*clients: Any) -> AsyncIterator[None]:
    """Run aiokafka clients. With a broker gone, closing takes long, so it finishes unwatched."""
    try:
        await run_together(*(client.start() for client in clients))
        yield
    finally:
        ends = (one.close() if type(one) is AIOKafkaAdminClient else one.stop() for one in clients)
        _closing.add(closing := asyncio.gather(*ends, return_exceptions=True))
        closing.add_done_callback(_closing.discard)
        await asyncio.wait([closing], timeout=_SECONDS_TO_CLOSE)
