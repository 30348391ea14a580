"""What the language model makes of profiles and briefs, within a time that large networks can afford."""

from collections.abc import Sequence

import numpy as np
from duckdb import DuckDBPyConnection

from adtarget_dagster.language.encoder import Encoder
from adtarget_dagster.warehouse.sql import query

MAX_WORDS_READ = 120_000  # some 8 seconds of one core
WORDS_READ_OF_A_TEXT, CHARACTERS_READ_OF_A_TEXT = 40, 400
WORDS_TO_START_A_TEXT = 5  # the model's fixed cost
PASSAGE_WORDS, MAX_PASSAGES = 24, 50
HALF_WEIGHT_SHARE = 0.1  # a word that this share of the profiles use counts half
WHOLE_IN_ENGLISH, WHOLE_IN_OTHERS = 0.8, 0.3


def read_affordable_texts(db: DuckDBPyConnection) -> list[str]:
    """Every profile's text in the order of the user keys, or none if the model would take too long over them."""
    [(users,)] = db.execute("select count(*) from profiles").fetchall()
    if users * WORDS_TO_START_A_TEXT > MAX_WORDS_READ:
        return []
    lengths = f"select least(count(*), {WORDS_READ_OF_A_TEXT}) as length from tfidf group by user_key"
    [(words,)] = db.execute(f"select coalesce(sum(length), 0) from ({lengths})").fetchall()
    if words + users * WORDS_TO_START_A_TEXT > MAX_WORDS_READ:
        return []
    return read_openings(db)


def read_openings(db: DuckDBPyConnection, users: Sequence[int] = ()) -> list[str]:
    """What the model reads of these users' profiles, or of all, in the order of the user keys."""
    select = query(
        "targeting/profile_openings", users=f"{[*users]}" if users else "", characters=CHARACTERS_READ_OF_A_TEXT
    )
    return [" ".join(text.split()[:WORDS_READ_OF_A_TEXT]) for (text,) in db.execute(select.text).fetchall()]


def brief_meaning(encoder: Encoder, text: str) -> np.ndarray:
    """The mean over its passages, so that the end of a long brief counts like its start."""
    words = text.split()
    passages = [" ".join(words[first : first + PASSAGE_WORDS]) for first in range(0, len(words), PASSAGE_WORDS)]
    return encoder.encode(passages[:: len(passages) // MAX_PASSAGES + 1]).mean(axis=0)


def rarity(share_of_users: np.ndarray) -> np.ndarray:
    """A word's weight in the meaning of a text: smooth inverse frequency."""
    return (HALF_WEIGHT_SHARE / (HALF_WEIGHT_SHARE + share_of_users)).astype(np.float32)


def familiarity(encoder: Encoder, words: Sequence[str], uses: np.ndarray) -> float:
    """How well the model knows a language, from 0 to 1, by how many uses are of words that it has as one token."""
    is_whole = np.array([len(ids) == 1 for ids in encoder.model.tokens(words)], bool)
    return float(np.interp(uses[is_whole].sum() / max(uses.sum(), 1), [WHOLE_IN_OTHERS, WHOLE_IN_ENGLISH], [0, 1]))
