"""Where a user's text comes from: the profiles file, the pages that it links to, or a simulation."""

from collections import defaultdict
from pathlib import Path

from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.graphs import edge_table, node_table
from adtarget_dagster.language.markup import MARKUP
from adtarget_dagster.settings.base import FileSection, required
from adtarget_dagster.settings.social import Social
from adtarget_dagster.targeting.fields import EDGE_FIELDS, PROFILE_FIELDS
from adtarget_dagster.targeting.pages import open_scraper, page_problems, select_texts
from adtarget_dagster.targeting.simulation import assign_pages
from adtarget_dagster.warehouse.engine import select_rows
from adtarget_dagster.warehouse.sql import query

SIMULATED_CHARACTERS = 3_000  # a page serves many users, so only its beginning is kept


def read_edges(build: Build, file: Path, file_format: FileSection, *, into: str) -> None:
    build.read(edge_table(file, build.scratch), EDGE_FIELDS, into=into, section=file_format, header_optional=True)


def store_profiles(build: Build, social: Social, seed: int) -> Outcome:
    posts = _real_posts(build, social.profiles, social) if social.profiles else _simulated_posts(build, social, seed)
    # A row group is read by one thread, and at the usual size 100,000 long profiles would make only one.
    file = build.scratch / "profiles"
    build.db.sql(query("targeting/profiles", posts=posts).text).write_parquet(str(file), row_group_size=16_384)
    if not (users := build.store_files([file])):
        raise UserError("[social] names no users. Check that its file has rows.")
    empty, fetched, failed = build.fetch_one(query("targeting/profile_counts"))
    trouble = f"{failed:,} of {fetched:,} users have a link that failed; profiles.page_problems says why."
    pretence = "" if social.profiles else "Their text is simulated, so findings say nothing about real people."
    checks = [Check("pages_fetched", not failed, trouble), Check("text_is_real", not pretence, pretence)]
    figures = {"users": users, "without_text": empty, "with_pages": fetched, "with_failed_pages": failed}
    warnings = [check.detail for check in checks if not check.passed]
    return Outcome(" ".join([f"{users:,} profiles, {empty:,} of them without text.", *warnings]), figures, checks)


def _real_posts(build: Build, file: Path, social: Social) -> str:
    """The query for the file's rows, with the pages that they link to."""
    reading = build.read(node_table(file, build.scratch), PROFILE_FIELDS, into="written", section=social)
    if not {"text", "url"} & set(reading.found):
        raise UserError(
            f"{build.project.name_of(file)} has no column `text` or `url`. "
            'Name yours under [social], as in columns = { text = "Tagline" }.'
        )
    # Exports of posts have a column of permalinks beside the text, and nobody means those to be crawled.
    wanted, owners = "select distinct url, user_id from written where url not null and text is null", defaultdict(list)
    for link, user_id in build.db.execute(wanted).fetchall():
        owners[link].append(user_id)
    pages = open_scraper(build, social.web).pages(owners) if owners else {}
    rows = ((link, page.text, page_problems([(link, page)])) for link, page in pages.items())
    return query("targeting/posts", markup=MARKUP, pages=select_texts(rows, "url", "text", "page_problems")).text


def _simulated_posts(build: Build, social: Social, seed: int) -> str:
    """The query for a post by each user of a bare graph."""
    read_edges(build, required(social.edges), social, into="edges")
    sites = open_scraper(build, social.web).sites(social.seed_pages, social.pages_per_seed)
    if unread := [(link, site[link]) for link, site in sites.items() if not any(page.text for page in site.values())]:
        raise UserError(f"social.seed_pages gave no text: {page_problems(unread)}. Replace or remove them.")
    edges, readers = build.db.execute("select source, target from edges order by line").fetchall(), defaultdict(list)
    for user_id, page in assign_pages(edges, list(sites.values()), seed).items():
        readers[page.text[:SIMULATED_CHARACTERS]].append(user_id)
    pages = select_rows(readers.items(), {"text": "VARCHAR", "users": "VARCHAR[]"})
    return f"select unnest(users) user_id, 0 as line, text, 'simulated' origin, null page_problems from ({pages})"
