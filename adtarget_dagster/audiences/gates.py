"""The columns of the contacts that can bar a person, and what each of their cells means."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from adtarget_dagster.audiences.ages import MINOR, Age, age_from_birth, read_age
from adtarget_dagster.audiences.columns import FileColumn, Role, is_headed_age, role_of
from adtarget_dagster.audiences.consent import answer_of, refuses
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.headers import normalise
from adtarget_dagster.language.folding import fold
from adtarget_dagster.settings.audience import ColumnRole

AGE_ROLES = ("age", "birth_date", "minor", "adult")
CONSENT_ROLES = ("consent", "phone_consent", "opted_out", "status")


class Meaning(NamedTuple):
    """What one cell says of its person."""

    opted_out: bool = False
    consents: bool = False
    declines: bool = False
    allows_phone: bool = False
    age: Age = Age()


class AssignedColumn(NamedTuple):
    column: FileColumn
    role: Role
    by_user: bool = False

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


def describe_gates(assigned: Sequence[AssignedColumn]) -> str:
    gates = [each for each in assigned if each.role in AGE_ROLES + CONSENT_ROLES]
    named = ", ".join(f"'{each.column.header}' ({each.role.replace('_', ' ')})" for each in gates)
    roles = {each.role for each in gates}
    absent = [name for name, kind in (("age", AGE_ROLES), ("consent", CONSENT_ROLES)) if roles.isdisjoint(kind)]
    sentences = [f"These columns can bar them: {named}."] if gates else []
    return " ".join([*sentences, f"They have no {' or '.join(absent)} column."] if absent else sentences)


def describe_guesses(assigned: Sequence[AssignedColumn]) -> str:
    return " ".join(
        f"'{each.column.header}' looks like ages or birth dates, so its children are left out. "
        f'Confirm or ignore it in audience.read_as, such as {{ "{each.column.header}" = "{each.role}" }}.'
        for each in assigned
        if each.is_guessed_age
    )
