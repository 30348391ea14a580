"""The columns of the contacts that can bar a person, and what each of their cells means."""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from adtarget_dagster.audiences.ages import MINOR, Age, age_from_birth, read_age
from adtarget_dagster.audiences.columns import FileColumn
from adtarget_dagster.audiences.roles import Role, is_headed_age, role_of
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.consent import answer_of, refuses
from adtarget_dagster.inputs.headers import normalise
from adtarget_dagster.language.demographics import ADULT
from adtarget_dagster.language.folding import fold
from adtarget_dagster.project import Project
from adtarget_dagster.settings.audience import ColumnRole

AGE_ROLES = ("age", "birth_date", "minor", "adult")
CONSENT_ROLES = ("consent", "phone_consent", "opted_out", "status")
_NEARLY_ALL = 0.8
_ONE_CHANNEL = re.compile(r"mail|newsletter|sms|text|phone|whats ?app|subscri")


class Meaning(NamedTuple):
    """What one cell says of its person."""

    opted_out: bool = False
    consents: bool = False
    declines: bool = False
    allows_phone: bool = False
    age: Age = Age()

    @property
    def bars(self) -> bool:
        is_minor = self.age.lowest is not None and self.age.lowest < ADULT
        return self.opted_out or self.declines or self.age.unclear or is_minor


class AssignedColumn(NamedTuple):
    column: FileColumn
    role: Role
    by_user: bool = False

    @property
    def is_gate(self) -> bool:
        return self.role in AGE_ROLES + CONSENT_ROLES

    @property
    def is_guessed_age(self) -> bool:
        return self.role in ("age", "birth_date") and not self.by_user and not is_headed_age(self.column)


def assign_roles(columns: Sequence[FileColumn], read_as: Mapping[str, ColumnRole], today: date) -> list[AssignedColumn]:
    """The settings come first. Some roles depend on whether another column holds the consent."""
    given = {normalise(header): role for header, role in read_as.items()}
    assigned = [
        AssignedColumn(column, given[name], by_user=True)
        if (name := normalise(column.header)) in given
        else AssignedColumn(column, role_of(column, today))
        for column in columns
    ]
    has_consent = any(each.role == "consent" for each in assigned)
    return [each if each.by_user else each._replace(role=_final_role(each, has_consent)) for each in assigned]


def _final_role(assigned: AssignedColumn, has_consent: bool) -> Role:
    column, role, _ = assigned
    if role == "phone_consent" and not has_consent and column.sample:
        return "consent"
    if role == "consent_date":  # alone, its blanks may or may not be people who never agreed
        return "unreadable" if not has_consent and column.sample and column.answers["blank"] else "ignore"
    return role


def meaning_of(assigned: AssignedColumn, cell: str, yes_values: Collection[str], today: date) -> Meaning:
    """`yes_values` are folded."""
    match assigned.role:
        case "age":
            return Meaning(age=read_age(cell))
        case "birth_date":
            return Meaning(age=age_from_birth(cell, today))
        case "status":
            return Meaning(opted_out=refuses(cell))
    answer = answer_of(cell)
    is_yes = answer in ("yes", "subscribed") or fold(cell) in yes_values or (answer == "date" and assigned.by_user)
    match assigned.role:
        case "minor":
            return Meaning(age=Age() if answer in ("blank", "no") else MINOR)
        case "adult":
            return Meaning(age=MINOR if answer == "no" else Age(unclear=not is_yes))
        case "opted_out":  # such a column often holds the date or the reason
            return Meaning(opted_out=answer not in ("blank", "no", "subscribed"))
        case "phone_consent":
            return Meaning(allows_phone=is_yes, opted_out=answer == "refused")
    # A yes in one column makes up for a blank in another, but not in the column that speaks of ads.
    may_be_blank = not assigned.by_user and not assigned.column.is_about_ads
    return Meaning(consents=is_yes, declines=not is_yes and not (answer == "blank" and may_be_blank))


def require_readable_gates(path: Path, assigned: Sequence[AssignedColumn]) -> None:
    columns = [each.column for each in assigned if each.role == "unreadable"]
    if not columns:
        return
    raise UserError(
        f"{path}: {' and '.join(repr(each.header) for each in columns)} may say who must be left out, but cannot be "
        "read with confidence, so nothing is exported. Say what it is under [audience], such as "
        f'read_as = {{ "{columns[0].header}" = "ignore" }}. The other choices include consent, opted_out, age and '
        "birth_date, and consent_values lists your own words for yes.",
        private="\n".join(
            f"{each.header} holds: {', '.join(cell[:40] for cell, _ in each.sample.most_common(5))}" for each in columns
        ),
    )


def require_earlier_gates(
    project: Project, path: Path, assigned: Sequence[AssignedColumn], ignored: Collection[str]
) -> None:
    """Stop if the file was exported without a gate that it had last time, unless a new one has taken its place."""
    record = project.durable("gate_columns", holds="the contacts' columns that can bar people")
    with record.lock:
        earlier: list[str] = record.read() or []
        gates = [each.column.header for each in assigned if each.is_gate and each.column.sample]
        present = {*(normalise(each.column.header) for each in assigned), *map(normalise, ignored)}
        gone = [header for header in earlier if normalise(header) not in present]
        if len(gone) > len(set(gates) - set(earlier)):
            raise UserError(
                f"{path} no longer has the column {' or '.join(map(repr, gone))}, which said who must be left out, so "
                "nothing is exported. Export the file with all its columns. If one is gone for good, put those who "
                f'said no in an opt-out file, and add read_as = {{ "{gone[0]}" = "ignore" }} under [audience].'
            )
        if gates != earlier:
            record.write(gates)


def describe_gates(assigned: Sequence[AssignedColumn], barred: Mapping[str, int]) -> str:
    """`barred` has the number of rows that each column bars, by its name."""
    gates = [each for each in assigned if each.is_gate]
    named = ", ".join(f"'{each.column.header}' ({each.role}) bars {barred[each.column.name]:,}" for each in gates)
    roles = {each.role for each in gates}
    absent = [name for name, kind in (("age", AGE_ROLES), ("consent", CONSENT_ROLES)) if roles.isdisjoint(kind)]
    sentences = [f"{named}."] if gates else []
    return " ".join([*sentences, f"They have no {' or '.join(absent)} column."] if absent else sentences)


def describe_doubts(assigned: Sequence[AssignedColumn], barred: Mapping[str, int], rows: int) -> str:
    """Name the columns that may bar people needlessly."""
    return " ".join(
        f"'{each.column.header}' was taken for {each.role}, and bars {barred[each.column.name]:,} of {rows:,}. "
        f'Confirm it under [audience] with read_as = {{ "{each.column.header}" = "{each.role}" }}, or say "ignore".'
        for each in assigned
        if each.is_guessed_age or (each.is_gate and not each.by_user and barred[each.column.name] > _NEARLY_ALL * rows)
    )


def records_consent_to_ads(columns: Sequence[AssignedColumn]) -> bool:
    """Agreeing to a newsletter lets a person into an audience, but is not the consent that Google asks about."""
    return any(
        role == "consent" and (by_user or column.is_about_ads or not _ONE_CHANNEL.search(column.label))
        for column, role, by_user in columns
    )
