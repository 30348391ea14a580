"""A hash table of integer keys, for when nearly all that are looked up are not there."""

import numpy as np

_GOLDEN_RATIO = 0x9E3779B97F4A7C15


class KeyTable:
    """Gives equal keys one place, which is the position of one of them. `places` has those of the keys given."""

    def __init__(self, keys: np.ndarray) -> None:
        self._bits = len(keys).bit_length() + 3
        self._is_possible = np.zeros(2**self._bits, bool)  # rules most keys out at a fraction of a search's cost
        self._is_possible[_slots(keys, self._bits, depth=1)] = True
        self._level = _Level(keys, np.arange(len(keys), dtype=np.int32), depth=2)
        self.places = self._level.own_places

    def places_of_known(self, keys: np.ndarray) -> np.ndarray:
        """The places of those of the keys that the table has."""
        possible = keys.compress(self._is_possible.take(_slots(keys, self._bits, depth=1)))
        places = self._level.find(possible)
        return places.compress(places >= 0)


class _Level:
    """One key to a slot. Those that lose theirs to another key go to the next level."""

    def __init__(self, keys: np.ndarray, places: np.ndarray, depth: int) -> None:
        self._keys, self._bits, self._depth = keys, len(places).bit_length() + 1, depth
        self._places = np.full(2**self._bits, -1, np.int32)
        slots = _slots(own := keys.take(places), self._bits, depth)
        self._places[slots] = places
        self.own_places = self._places.take(slots)
        lost = np.flatnonzero(keys.take(self.own_places) != own)
        self._next = _Level(keys, places.take(lost), depth + 1) if len(lost) else None
        if self._next:
            self.own_places[lost] = self._next.own_places

    def find(self, keys: np.ndarray) -> np.ndarray:
        """Each key's place, or -1."""
        places = self._places.take(_slots(keys, self._bits, self._depth))
        others = np.flatnonzero((self._keys.take(places) != keys) & (places >= 0))
        places[others] = self._next.find(keys.take(others)) if self._next and len(others) else -1
        return places


def _slots(keys: np.ndarray, bits: int, depth: int) -> np.ndarray:
    """Multiplicative hashing, with another factor at each depth."""
    slots = keys.view(np.uint64) * np.uint64(pow(_GOLDEN_RATIO, depth, 2**64))
    slots >>= np.uint64(64 - bits)
    return slots.view(np.int64)
