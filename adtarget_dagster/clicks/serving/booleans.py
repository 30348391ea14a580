"""True and false, spelled as the logs spell them. JSON and Parquet have one spelling, and each CSV writer its own."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adtarget_dagster.clicks.model.keys import Keys
from adtarget_dagster.clicks.model.model import CtrModel

_WORDS = (["true", "True", "TRUE"], ["false", "False", "FALSE"])
_LETTERS = (["t", "1"], ["f", "0"])


def respellings(model: CtrModel) -> dict[str, dict[str, str]]:
    """For each column, the spellings that the model has never seen, and the one that it has."""
    found: dict[str, dict[str, str]] = {column: {} for column in model.vocabulary}
    for words, letters in zip(_WORDS, _LETTERS, strict=True):
        spellings = [*words, *letters]
        keys = Keys.of(pa.chunked_array([spellings])).values
        for column, vocabulary in model.vocabulary.items():
            if len(vocabulary) <= 3:  # true, false and blank
                known = [text for text, seen in zip(spellings, np.isin(keys, vocabulary), strict=True) if seen]
                found[column] |= {word: known[0] for word in words if known and word not in known}
    return found


def respell(rows: pa.Table, model: CtrModel) -> pa.Table:
    for column, spellings in respellings(model).items():
        if spellings and column in rows.schema.names:
            cells = rows[column]
            known = pa.array(spellings.values(), cells.type).take(pc.index_in(cells, pa.array(spellings, cells.type)))
            rows = rows.set_column(rows.schema.get_field_index(column), column, pc.coalesce(known, cells))
    return rows
