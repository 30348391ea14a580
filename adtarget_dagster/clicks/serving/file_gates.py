"""The columns of a file to be scored that may bar the use of a user's history, such as a consent."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from adtarget_dagster.clicks.model.keys import distinct
from adtarget_dagster.clicks.serving.serving_model import Gate, ServingModel
from adtarget_dagster.clicks.serving.strangers import apply_gates
from adtarget_dagster.inputs.fields import Field, ReadReport, line_column
from adtarget_dagster.inputs.table import read_table


def gate_file(
    db: DuckDBPyConnection, serving: ServingModel, reading: ReadReport, rows: pa.Table, lines: pa.ChunkedArray
) -> tuple[pa.Table, list[str]]:
    """`apply_gates` for the stored rows that came from these lines of a file."""
    user = serving.layout.user
    if not user or user.header not in reading.found:
        return rows, []
    columns = {field.header: rows[field.column] for field in serving.layout.texts if field.header in reading.found}
    gates = serving.gates_of((*columns, *reading.unused))
    if others := [header for header in reading.unused if header in gates]:
        numbered = {f"gate {number}": header for number, header in enumerate(others)}  # two may differ only in case
        fields = [Field(user.header, required=False)]  # so that the same header row and sheet are found
        fields += [Field(name, blank_ok=True, aliases=(header,)) for name, header in numbered.items()]
        read_table(db, reading.path, fields, into="gates", options=replace(serving.options, max_set_aside=1))
        cells = db.table("gates").to_arrow_table()
        places = pc.index_in(lines, cells[line_column(fields)])
        columns |= {header: cells[name].take(places) for name, header in numbered.items()}
    return apply_gates(rows, {header: _barred(gate, columns[header]) for header, gate in gates.items()})


def _barred(bars: Gate, cells: pa.ChunkedArray) -> np.ndarray:
    texts, codes = distinct(cells)
    return np.array(list(map(bars, texts.to_pylist())), bool)[codes]
