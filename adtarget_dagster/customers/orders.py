"""Order files in, clean order lines out: one customer id, one currency, and each order once."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import filterfalse, islice
from pathlib import Path

import pyarrow as pa

from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.customers.fields import MONEY, ORDER_FIELDS, SHOPIFY_FIELDS, SHOPIFY_HEADER, WHO
from adtarget_dagster.customers.money import SYMBOLS
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.cells import iter_records
from adtarget_dagster.inputs.consent import agrees, answer_of
from adtarget_dagster.inputs.emails import ERASED_PREFIX, email_keys, guest_id
from adtarget_dagster.inputs.fields import Field, ReadOptions
from adtarget_dagster.inputs.flagged import allowance
from adtarget_dagster.inputs.headers import find_column
from adtarget_dagster.inputs.layout import find_layout
from adtarget_dagster.inputs.numbers import is_rounded_sql
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.settings.base import FileSection
from adtarget_dagster.warehouse.engine import create_view
from adtarget_dagster.warehouse.sql import query

_SAMPLE_ROWS = 500


def store_order_lines(
    build: Build,
    files: Sequence[Path],
    file_format: FileSection,
    time_format: str | None,
    currency: str | None,
    rates: Mapping[str, float],
) -> Outcome:
    # Beside a column Date, a column Time holds only the clock.
    columns = {"time": "date"} | file_format.columns
    options = build.read_options(file_format, time_format=time_format, columns=columns)
    found = [_read_file(build, path, number, options) for number, path in enumerate(files)]
    views = " union all ".join(f"select * from lines_{number}" for number in range(len(files)))
    create_view(build.db, "file_lines", views)
    if has_emails := any("email" in each for each in found):
        _register_addresses(build)
    if any(each & {"currency", "money_text"} for each in found):
        [commonest] = build.fetch_one(query("customers/commonest_currency"))
        currency = currency or commonest
    agreements, refusals = _answers(build) if any("consent" in each for each in found) else ([], [])
    build.store(
        query(
            "customers/order_lines",
            has=build.has,
            has_emails=has_emails,
            several_files=len(files) > 1,
            currency=currency,
            rates=rates,
            agreements=agreements,
            refusals=refusals,
            is_erased=build.project.erased.holds,
            erased_prefix=ERASED_PREFIX,
        )
    )
    return _describe(build, currency)


def _read_file(build: Build, path: Path, number: int, options: ReadOptions) -> set[str]:
    """Make the view lines_<number>, and return the fields that the file has."""
    fields, cells, name = _fields_of(path, options), f"cells_{number}", build.project.name_of(path)
    reading = build.read(path, fields, into=cells, **vars(options))
    found = set(reading.found)
    if found.isdisjoint(WHO):
        raise UserError(
            f"{name} has no column 'user_id' or 'email', so its orders are nobody's. Export it with one, or give the "
            'column\'s name under [orders], such as columns = { user_id = "your header" }.'
        )
    if found & {"user_id", "email"}:
        found.discard("customer")
    ids = [each for each in ("user_id", "customer", "order_id") if each in found]
    undated, rounded, total_is_per_line = build.fetch_one(
        query("customers/file_shape", cells=cells, found=found, ids=ids, is_rounded=is_rounded_sql)
    )
    if rounded:
        raise UserError(f"{name} has ids that a spreadsheet has rounded, such as 1.23E+12. Export it again, as text.")
    lines = query(
        "customers/file_lines",
        cells=cells,
        file=number,
        found=found,
        has_undated=undated,
        total_is_per_line=total_is_per_line,
        symbols=SYMBOLS,
    )
    create_view(build.db, f"lines_{number}", lines)
    if undated:
        lost = build.db.execute(
            f"select line, order_id from lines_{number} where time is null order by line"
        ).fetchall()
        if len(lost) > allowance(reading.kept, options.max_set_aside):
            raise UserError(f"{name}: {counted(len(lost), 'row')} with no time, from line {lost[0][0]}. Mend them.")
        build.set_aside(name, [(line, "its order has no time", order or "") for line, order in lost])
    return found


def _fields_of(path: Path, options: ReadOptions) -> Sequence[Field]:
    """Only the fields that the file has, since each one costs memory on every line."""
    try:
        with closing(iter_records(path, options.encoding)) as records:
            layout = find_layout(path, list(islice(records, _SAMPLE_ROWS)), ORDER_FIELDS, options)
    except UserError:  # the reader says what is wrong, or finds the columns on another sheet
        return ORDER_FIELDS
    fields = {field.name: field for field in ORDER_FIELDS if field.name in layout.positions}
    if find_column(layout.header, [SHOPIFY_HEADER]) is not None:
        fields |= {field.name: field for field in SHOPIFY_FIELDS}
    money = next((layout.positions[name] for name in MONEY if name in fields), None)
    amounts = "".join("".join(record.cells[money : money + 1]) for record in layout.sample) if money is not None else ""
    if money is not None and "currency" not in fields and any(each in SYMBOLS or each.isupper() for each in amounts):
        fields["money_text"] = replace(fields["time"], name="money_text", kind="text", aliases=(layout.header[money],))
    return list(fields.values())


def _answers(build: Build) -> tuple[list[str], list[str]]:
    """The cells of the consent column that say yes, and those that say anything else."""
    cells = build.db.execute("select distinct consent from file_lines where consent is not null order by 1").fetchall()
    answered = [cell for (cell,) in cells if answer_of(cell) != "blank"]
    return list(filter(agrees, answered)), list(filterfalse(agrees, answered))


def _register_addresses(build: Build) -> None:
    cells = build.db.execute("select distinct email from file_lines where email is not null").fetchall()
    keys = {cell: found[0] for (cell,) in cells if (found := email_keys(cell))}
    columns = [list(keys), list(keys.values()), list(map(guest_id, keys.values()))]
    schema = pa.schema({"email": pa.string(), "email_key": pa.int64(), "guest_id": pa.string()})
    build.db.register("addresses", pa.table(columns, schema=schema))


def _describe(build: Build, currency: str | None) -> Outcome:
    lines, purchases, unnamed, first, last, unconverted, others = build.fetch_one(
        query("customers/order_totals", currency=currency)
    )
    if purchases == unnamed:
        raise UserError("The orders hold no purchase by a known customer. Check `lines` and `columns` under [orders].")
    summary = f"{counted(lines, 'order line')} from {first} to {last}."
    if unnamed:
        summary += f" No customer is named in {unnamed:,} of the {purchases:,} purchases."
    problem = (
        f"The amounts of {counted(unconverted, 'line')} in {others} are left out of all spend, which is in {currency}. "
        "Give currency and exchange_rates under [orders]."
    )
    return Outcome(
        summary=summary,
        figures={"lines": lines, "purchases": purchases, "purchases_of_nobody": unnamed},
        checks=[Check("one_currency", not unconverted, problem if unconverted else "")],
    )
