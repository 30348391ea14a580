"""`adtarget preview`."""

import tomllib
from typing import TYPE_CHECKING, Annotated

import typer

from adtarget_dagster.cli.options import HERE, ProjectFolder
from adtarget_dagster.errors import UserError

if TYPE_CHECKING:
    from adtarget_dagster.preview import Preview

_ITEMS_SHOWN = 6


def preview(
    campaign: Annotated[str, typer.Argument(help="A campaign in adtarget.toml, or a name for a new one.")],
    k: Annotated[int | None, typer.Option("--k", help="How many people to choose.")] = None,
    items: Annotated[list[str] | None, typer.Option(help="An item or category. Repeat it for several.")] = None,
    text: Annotated[str | None, typer.Option(help="A brief.")] = None,
    where: Annotated[str | None, typer.Option(help="A condition on the table people.")] = None,
    other: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Any other key, such as prospects=true. KEY= removes it."),
    ] = None,
    rows: Annotated[int, typer.Option(min=0, help="How many members to print.")] = 10,
    project: ProjectFolder = HERE,
) -> None:
    """Show the audience that a campaign would get, with any settings changed. No table or list changes."""
    from adtarget_dagster.catalog import open_plan
    from adtarget_dagster.preview import try_campaign

    given = {"k": k, "items": items, "text": text, "where": where}
    changes = dict(map(_parse, other or [])) | {key: value for key, value in given.items() if value is not None}
    typer.echo(_describe(try_campaign(open_plan(project), campaign, changes), rows))


def _parse(setting: str) -> tuple[str, object]:
    """A value is TOML, or else plain text, since the shell takes quotes away."""
    key, equals, value = map(str.strip, setting.partition("="))
    if not equals:
        raise UserError(f"--set {setting}: write it as KEY=VALUE, such as prospects=true.")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value or None


def _describe(result: "Preview", rows: int) -> str:
    from adtarget_dagster.audiences.plans import describe_plan

    plan, more = result.plan, len(result.items) - _ITEMS_SHOWN
    facts = {
        "Drawn from": plan["drawn_from"],
        "Items": "; ".join(result.items[:_ITEMS_SHOWN]) + (f"; and {more:,} more" if more > 0 else ""),
        "Eligible": plan["eligible"] and f"{plan['eligible']:,}",
        "Left out": plan["left_out"],
        "Now also in": ", ".join(f"{name} ({count:,})" for name, count in result.overlap.items()),
    }
    lines = [describe_plan(plan), *(f"  {label + ':':13}{fact}" for label, fact in facts.items() if fact)]
    shown = result.members.head(rows)
    width = max(map(len, ["user_id", *shown.user_id]))
    members = [
        f"{each.rank:>4}  {each.user_id:{width}}  {each.score:>9.3f}  {each.reason}" for each in shown.itertuples()
    ]
    heading = ["", f"rank  {'user_id':{width}}      score  reason"] if members else []
    return "\n".join([*lines, *heading, *members, "", "This was a preview. Nothing was changed."])
