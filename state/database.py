"""Opens, reads and writes the RocksDB database, and says in words what goes wrong with it."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any
from weakref import WeakSet

from filelock import FileLock, Timeout
from rocksdict import (
    AccessType,
    BlockBasedOptions,
    BottommostLevelCompaction,
    Cache,
    Checkpoint,
    CompactOptions,
    DBCompressionType,
    DBRecoveryMode,
    Options,
    Rdict,
    ReadOptions,
    WriteBatch,
    WriteOptions,
)

from photolore.errors import PhotoloreError, StateError, UsageError

FORMAT_VERSION = 1
_FORMAT_FILE = "FORMAT"
_READER_ATTEMPTS = 8
_BYTES_PER_READ = 1 << 16
_MIB = 1 << 20
log = logging.getLogger(__name__)


def holds_state(folder: Path) -> bool:
    return (folder / _FORMAT_FILE).exists()


def require_state(folder: Path) -> None:
    if not holds_state(folder):
        raise UsageError(f"there is no state in {folder}; name its folder with --state")


class Database:
    """One state folder: a format file, a lock, and RocksDB below `db`."""

    def __init__(self, folder: Path, *, read_only: bool) -> None:
        self.folder, self.read_only = folder, read_only
        self._snapshots: WeakSet[Snapshot] = WeakSet()
        self._lock = FileLock(folder / "LOCK", thread_local=False)
        with self.explained("open"):
            if read_only:
                require_state(folder)
            else:
                self._claim()
            try:
                self._db = self._open()
            except BaseException:
                self._lock.release()
                raise
        self._synced = WriteOptions()
        self._synced.sync = True

    def _claim(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        ours = {"LOCK", "db", "lost+found", f"{_FORMAT_FILE}.new"}
        if not holds_state(self.folder) and {path.name for path in self.folder.iterdir()} - ours:
            raise StateError(
                f"{self.folder} holds other files and is not a state; name an empty or new folder"
            )
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            raise StateError(
                f"the state {self.folder} is in use by another process. Stop that one, teach it"
                " through HTTP or Kafka, or name another folder with --state"
            ) from None

    def _open(self) -> Rdict:
        path, is_new = str(self.folder / "db"), not holds_state(self.folder)
        if not is_new:
            self._check_format()
        if self.read_only:
            return self._open_beside_writer(path)
        db = Rdict(path, _options(create=is_new))
        if is_new:
            _write_format(self.folder)
        return db

    def _open_beside_writer(self, path: str) -> Rdict:
        # A writer may compact files away between our reading their list and opening them.
        for attempt in range(_READER_ATTEMPTS - 1):
            try:
                return Rdict(path, _options(create=False), access_type=AccessType.read_only())
            except Exception:
                time.sleep(0.02 * attempt)
        return Rdict(path, _options(create=False), access_type=AccessType.read_only())

    def _check_format(self) -> None:
        text = (self.folder / _FORMAT_FILE).read_text().strip()
        if int(text) > FORMAT_VERSION:
            raise StateError(
                f"the state {self.folder} has format version {text}, and this Photolore reads up"
                f" to {FORMAT_VERSION}. Upgrade Photolore; the state was not changed"
            )

    @contextmanager
    def explained(self, action: str) -> Iterator[None]:
        """Turn RocksDB's errors, which are plain `Exception`s, into ones that say what to do."""
        try:
            yield
        except PhotoloreError:
            raise
        except Exception as error:
            raise StateError(
                f"cannot {action} the state {self.folder}: {_advice(error)} ({error})"
            ) from error

    def get(self, keys: list[bytes]) -> list[bytes | None]:
        with self.explained("read"):
            return self._db.get(list(keys)) or []

    def write(
        self,
        changes: dict[bytes, bytes | None],
        erase_prefix: bytes | None = None,
        *,
        sync: bool = True,
    ) -> None:
        """Make all changes or none. None deletes. Without `sync`, a power cut may undo them."""
        batch = WriteBatch(raw_mode=True)
        if erase_prefix is not None:
            batch.delete_range(erase_prefix, erase_prefix + b"\xff")
        put = batch.put
        for key in sorted(changes):
            if (value := changes[key]) is None:
                batch.delete(key)
            else:
                put(key, value)
        with self.explained("write to"):
            self._db.write(batch, self._synced if sync else None)

    def snapshot(self, below: bytes | None = None) -> "Snapshot":
        """A scan loads the value after its last, however large, unless it is not `below`."""
        bounds = ReadOptions()
        if below:
            bounds.set_iterate_upper_bound(below)
        with self.explained("read"):
            snapshot = Snapshot(self, self._db.iter(bounds))
        self._snapshots.add(snapshot)
        return snapshot

    def compact(self) -> None:
        with self.explained("compact"):
            self._db.flush(True)
            self._db.set_options({"blob_garbage_collection_age_cutoff": "1"})
            everything = CompactOptions()
            everything.set_bottommost_level_compaction(BottommostLevelCompaction.force())
            self._db.compact_range(None, None, everything)

    def copy_to(self, folder: Path) -> None:
        with self.explained("copy"):
            folder.mkdir(parents=True)
            Checkpoint(self._db).create_checkpoint(str(folder / "db"))
            _write_format(folder)

    def close(self) -> None:
        # An open cursor would keep RocksDB, and its lock, alive.
        for snapshot in list(self._snapshots):
            snapshot.close()
        try:
            self._db.close()
        except Exception as error:
            # rocksdict flushes on closing, which a reader may not do and a full disk cannot.
            # Every write is already in the log.
            log.debug("closed %s without a flush: %s", self.folder, error)
        finally:
            self._lock.release()


class Snapshot:
    """The database as it was at one moment.

    It is one cursor, as a cursor sees no later writes. Those of rocksdict's own snapshots do.
    """

    def __init__(self, database: Database, cursor: Any) -> None:
        self._database, self._cursor = database, cursor
        self._moving = Lock()

    def get(self, key: bytes) -> bytes:
        """The value of a key that must be there."""
        with self._database.explained("read"):
            return dict(self._read(key, key, 1))[key]

    def scan(self, prefix: bytes) -> Iterator[tuple[bytes, bytes]]:
        """The keys that start with `prefix`, without it, and their values."""
        start = prefix
        with self._database.explained("read"):
            while found := self._read(prefix, start, _BYTES_PER_READ):
                for key, value in found:
                    yield key[len(prefix) :], value
                start = found[-1][0] + b"\0"

    def _read(self, prefix: bytes, start: bytes, room: int) -> list[tuple[bytes, bytes]]:
        """Entries from `start` on, until they fill `room` bytes."""
        found: list[tuple[bytes, bytes]] = []
        with self._moving:
            if (cursor := self._cursor) is None:
                raise StateError(f"the state {self._database.folder} was closed")
            cursor.seek(start)
            while cursor.valid() and (key := cursor.key()).startswith(prefix):
                found.append((key, value := cursor.value()))
                if (room := room - len(key) - len(value)) <= 0:
                    break
                cursor.next()
            cursor.status()
        return found

    def close(self) -> None:
        with self._moving:
            self._cursor = None


def _write_format(folder: Path) -> None:
    pending = folder / f"{_FORMAT_FILE}.new"
    pending.write_text(f"{FORMAT_VERSION}\n")
    pending.replace(folder / _FORMAT_FILE)


def _advice(error: Exception) -> str:
    text = str(error)
    if "No space" in text or "quota" in text or "File too large" in text:
        return "the disk is full. Free some space and start again; all that was learned is kept"
    if "Permission denied" in text or "Read-only file" in text or isinstance(error, OSError):
        return "the folder cannot be used. Check its path and permissions"
    return (
        "it is damaged, and was left as it is. Restore a snapshot into a new folder, or give a"
        " Kafka worker an empty one, which it rebuilds"
    )


def _options(*, create: bool) -> Options:
    options = Options(raw_mode=True)
    options.create_if_missing(create)
    options.set_compression_type(DBCompressionType.lz4())
    options.set_write_buffer_size(32 * _MIB)
    options.set_max_write_buffer_number(3)
    # Most photos are new, and a filter says so sooner than a search of the write buffer.
    options.set_memtable_whole_key_filtering(True)
    options.set_memtable_prefix_bloom_ratio(0.02)
    options.set_keep_log_file_num(2)
    # A crash may cut the log's last write. By default, damage before it would be skipped too.
    options.set_wal_recovery_mode(DBRecoveryMode.tolerate_corrupted_tail_records())
    # Table segments are large and never change, so compaction need not copy them.
    options.set_enable_blob_files(True)
    options.set_min_blob_size(1 << 16)
    options.set_blob_compression_type(DBCompressionType.lz4())
    options.set_enable_blob_gc(True)
    # Open every file at once, so that a reader keeps them when a writer compacts them away.
    options.set_max_open_files(-1)
    blocks = BlockBasedOptions()
    blocks.set_bloom_filter(10, False)
    blocks.set_block_cache(Cache(16 * _MIB))
    options.set_block_based_table_factory(blocks)
    return options
