"""What texts mean, as vectors whose dot product is their likeness."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from adtarget_dagster.errors import UserError
from adtarget_dagster.language.model import open_model
from adtarget_dagster.settings.language import Language, ModelSource

if TYPE_CHECKING:
    from adtarget_dagster.build import Build

MAX_CHARACTERS = 1_000  # more than the model reads
MAX_CACHED = 500_000  # texts; the oldest go first
_TEXTS_A_STEP = 2_000


class Encoder:
    """Gives texts their vectors. With a `cache` folder, the model reads each text only once."""

    def __init__(
        self,
        source: ModelSource | None = None,
        cache: Path | None = None,
        threads: int | None = None,
        progress: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.model = open_model(source or Language().source, progress)
        self._cache, self._threads, self._progress = cache, threads or os.cpu_count(), progress

    @classmethod
    def of(cls, build: "Build", source: ModelSource) -> Self:
        return cls(source, build.project.text_vectors, build.compute.threads, build.progress)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """A row of length 1 for each text, from about its first 100 words. A core reads 1,500 short texts a second."""
        if not texts:
            return self.encode([""])[:0]
        texts = [text[:MAX_CHARACTERS] for text in texts]
        distinct, vectors = list(dict.fromkeys(texts)), dict[str, bytes]()
        with self._open_cache() as db, ThreadPoolExecutor(self._threads) as pool:
            for first in range(0, len(distinct), _TEXTS_A_STEP):
                if first:
                    self._progress(f"reading the meaning of {first:,} of {len(distinct):,} texts")
                vectors |= self._encode_step(distinct[first : first + _TEXTS_A_STEP], db, pool)
        return np.frombuffer(b"".join(map(vectors.__getitem__, texts)), np.float16).reshape(len(texts), -1).astype("f")

    def sketch(self, texts: Sequence[str]) -> np.ndarray:
        """A row of length 1 for each word or name, from its tokens' vectors: far quicker than `encode`, and rougher."""
        import scipy.sparse as sp  # the screen, which every export passes, should not pay for this import

        tokens = self.model.tokens(texts)
        columns, starts = np.array([token for ids in tokens for token in ids], int), np.cumsum([0, *map(len, tokens)])
        table = self.model.token_vectors
        vectors = sp.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(texts), len(table))) @ table
        return unit_rows(vectors)

    def _encode_step(self, texts: list[str], db: sqlite3.Connection, pool: ThreadPoolExecutor) -> dict[str, bytes]:
        keys = {text: hashlib.sha256((self.model.digest + text).encode()).digest()[:16] for text in texts}
        lookup = f"select key, vector from vectors where key in ({', '.join('?' * len(keys))})"
        known = dict(db.execute(lookup, list(keys.values())))
        if unread := [text for text, key in keys.items() if key not in known]:
            vectors = [self.model.embed(unread[0]), *pool.map(self.model.embed, unread[1:])]  # the first loads it
            new = {keys[text]: vector.tobytes() for text, vector in zip(unread, vectors, strict=True)}
            with db:
                db.executemany("insert or ignore into vectors values (?, ?)", new.items())
                db.execute("delete from vectors where rowid <= (select max(rowid) from vectors) - ?", [MAX_CACHED])
            known |= new
        return {text: known[key] for text, key in keys.items()}

    @contextmanager
    def _open_cache(self) -> Iterator[sqlite3.Connection]:
        if self._cache:
            self._cache.mkdir(exist_ok=True)
        try:
            with closing(
                sqlite3.connect(self._cache / "vectors.sqlite" if self._cache else ":memory:", timeout=60)
            ) as db:
                db.execute("create table if not exists vectors (key blob primary key, vector blob)")
                yield db
        except sqlite3.DatabaseError as error:
            raise UserError(f"The cache {self._cache} cannot be used ({error}). It is safe to delete.") from None


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to length 1, in place. Rows of zeros stay so."""
    vectors /= np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-6)[:, None]
    return vectors
