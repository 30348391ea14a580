"""Files that appear whole or not at all."""

import hashlib
import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from xxhash import xxh3_128


@contextmanager
def replacing(path: Path, *, private: bool = True) -> Iterator[Path]:
    """Yield a path to write, which then takes the place of `path` in one rename that outlives a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.draft{path.suffix}")
    try:
        yield draft
        if private:
            make_private(draft)
        flush(draft)
        draft.replace(path)
        flush_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, text: str, *, private: bool = True) -> None:
    with replacing(path, private=private) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def flush(path: Path) -> None:
    """Put the file on disk, so that a power cut cannot leave its name without its content."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def flush_folder(folder: Path) -> None:
    """Put the names of a folder's files on disk."""
    with suppress(OSError):  # Windows and some network drives cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def make_private(path: Path) -> None:
    """Close a file or folder to everyone outside its owner's group."""
    with suppress(OSError):  # FAT has no permissions, and only the owner may change them
        if (mode := path.stat().st_mode) & stat.S_IRWXO:
            path.chmod(mode & ~stat.S_IRWXO)


def content_digest(path: Path) -> str:
    """SHA-256, for what is kept for good."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 23):  # large, since beside a busy thread each block waits for its turn
            digest.update(block)
    return digest.hexdigest()


def checksum(path: Path) -> str:
    """Ten times quicker, for the files of tables, which can be built again."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxh3_128).hexdigest()


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()
