"""Opens, reads and writes the RocksDB database, and says in words what goes wrong with it."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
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

from photolore.errors import PhotoloreError, StateError, StateInUse, UsageError
from photolore.state.pinning import pinned
from photolore.system.atomic_files import replacing

FORMAT_VERSION = 2
_FORMAT_FILE = "FORMAT"
_BYTES_PER_READ = 1 << 16
_MIB = 1 << 20
_SECONDS_FOR_SCANS = 30
_BLOBS_COLLECTED = "blob_garbage_collection_age_cutoff"
Changes = dict[bytes, bytes | None]
"""Values to write, by key. None deletes."""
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
        with self.explained("open"), ExitStack() as held:
            if read_only:
                require_state(folder)
            else:
                self._claim(held)
            self._db = self._open(held)
            self._held = held.pop_all()
        self._synced = WriteOptions()
        self._synced.sync = True

    def _claim(self, held: ExitStack) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        # A crash may have left the format file unfinished, under a longer name.
        names = {path.name for path in self.folder.iterdir() if not path.match(".FORMAT.*")}
        if not holds_state(self.folder) and names - {"LOCK", "db", "lost+found"}:
            raise StateError(
                f"{self.folder} holds other files and is not a state; name an empty or new folder"
            )
        try:
            held.enter_context(FileLock(self.folder / "LOCK", timeout=0, thread_local=False))
        except Timeout:
            raise StateInUse(
                f"the state {self.folder} is in use by another process. Stop that one, teach it"
                " through HTTP or Kafka, or name another folder with --state"
            ) from None

    def _open(self, held: ExitStack) -> Rdict:
        path, is_new = self.folder / "db", not holds_state(self.folder)
        version = 0 if is_new else self._check_format()
        if self.read_only:
            path = held.enter_context(pinned(path))
            return Rdict(str(path), _options(create=False), access_type=AccessType.read_only())
        db = Rdict(str(path), _options(create=is_new))
        if version < FORMAT_VERSION:
            _write_format(self.folder)
        return db

    def _check_format(self) -> int:
        text = (self.folder / _FORMAT_FILE).read_text().strip()
        if int(text) > FORMAT_VERSION:
            raise StateError(
                f"the state {self.folder} has format version {text}, and this Photolore reads up"
                f" to {FORMAT_VERSION}. Upgrade Photolore; the state was not changed"
            )
        return int(text)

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
        self, changes: Changes, erase_prefix: bytes | None = None, *, sync: bool = True
    ) -> None:
        """Make all changes or none. Without `sync`, a power cut may undo them."""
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
        """Rewrite every file, and return once the old ones are deleted."""
        with self.explained("compact"):
            self._db.flush(True)
            old = [*self.folder.glob("db/*.sst"), *self.folder.glob("db/*.blob")]
            self._db.set_options({_BLOBS_COLLECTED: "1"})
            everything = CompactOptions()
            everything.set_bottommost_level_compaction(BottommostLevelCompaction.force())
            self._db.compact_range(None, None, everything)
            self._db.set_options({_BLOBS_COLLECTED: "0.25"})
        # A scan under way keeps them, and rocksdict does not say when a compaction fails.
        give_up_at = time.monotonic() + _SECONDS_FOR_SCANS
        while any(file.exists() for file in old):
            if time.monotonic() > give_up_at:
                raise StateError(
                    f"the state {self.folder} still has its old files after compacting. Either"
                    " the disk is full, or this process holds a view from before; try again"
                )
            time.sleep(0.05)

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
            self._held.close()


class Snapshot:
    """The database as it was at one moment.

    It is one cursor, as a cursor sees no later writes. Those of rocksdict's own snapshots do.
    """

    def __init__(self, database: Database, cursor: Any) -> None:
        self._database, self._cursor = database, cursor
        self.read_only, self._moving = database.read_only, Lock()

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

    def _read(self, prefix: bytes, start: bytes, max_bytes: int) -> list[tuple[bytes, bytes]]:
        """Entries from `start` on, until they fill `max_bytes` bytes."""
        found: list[tuple[bytes, bytes]] = []
        with self._moving:
            if (cursor := self._cursor) is None:
                raise StateError(f"the state {self._database.folder} was closed")
            cursor.seek(start)
            while cursor.valid() and (key := cursor.key()).startswith(prefix):
                found.append((key, value := cursor.value()))
                if (max_bytes := max_bytes - len(key) - len(value)) <= 0:
                    break
                cursor.next()
            cursor.status()
        return found

    def close(self) -> None:
        with self._moving:
            self._cursor = None


def _write_format(folder: Path) -> None:
    with replacing(folder / _FORMAT_FILE) as file:
        file.write(b"%d\n" % FORMAT_VERSION)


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
    blocks = BlockBasedOptions()
    blocks.set_bloom_filter(10, False)
    blocks.set_block_cache(Cache(16 * _MIB))
    options.set_block_based_table_factory(blocks)
    return options
