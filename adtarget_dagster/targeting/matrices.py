"""The stored network and word counts as sparse matrices, and the small operations on them that scoring shares."""

import numpy as np
import scipy.sparse as sp
from duckdb import DuckDBPyConnection


def read_friends(db: DuckDBPyConnection) -> sp.csr_array:
    """Users x users, symmetric, 1 for each link."""
    [(users,)] = db.execute("select count(*) from profiles").fetchall()
    links = db.execute("select user_key, friend_key from links").fetchnumpy()
    ones = np.ones(len(links["user_key"]), np.float32)
    one_way = sp.csr_array((ones, (links["user_key"], links["friend_key"])), shape=(users, users))
    return one_way + one_way.T


def read_counts(db: DuckDBPyConnection) -> sp.csr_array:
    """Users x terms."""
    [shape] = db.execute("select (select count(*) from profiles), count(*) from terms").fetchall()
    rows = db.execute("select user_key, term_key, cast(occurrences as float) as occurrences from tfidf").fetchnumpy()
    return sp.csr_array((rows["occurrences"], (rows["user_key"], rows["term_key"])), shape=shape)


def read_vocabulary(db: DuckDBPyConnection) -> list[str]:
    """The terms, in the order of their keys."""
    return list(db.execute("select term from terms order by term_key").fetchnumpy()["term"])


def standardised(values: np.ndarray) -> np.ndarray:
    """Each column at mean 0 and deviation 1, or all 0 if it is constant."""
    deviation = values.std(axis=0)
    return (values - values.mean(axis=0)) / np.where(deviation > 1e-6, deviation, np.inf).astype(values.dtype)
