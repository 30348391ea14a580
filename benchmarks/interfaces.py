"""The same jobs through the command, Python, Dagster's command, Dagster's UI and the app, in one generated project.

    python benchmarks/interfaces.py [CUSTOMERS ...]

Each customer has a contact and ten order lines, and is in an experiment. A tenth as many answer a survey, and the ad
report and each of three days of logs have as many rows as the survey. A cell gives the seconds at each size.
"""

import argparse
import json
import socket
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

import clicks
import httpx
import pandas as pd
from harness import Bench, scratch

from adtarget_dagster import api

Jobs = Iterator[tuple[str, Callable[[], object]]]
"""Only the calls are timed, and not what an interface does between them."""

SETTINGS = f"""
orders = {{ lines = "orders.csv" }}
audience = {{ contacts = "contacts.csv", suppress = "opt_outs.csv", identities = "devices.csv", phone_region = "US" }}
experiments = [{{ name = "mail", people = "people.csv", attributes = ["word_0", "number_0"] }}]
ad_results = {{ report = "ads.csv" }}
budget = {{ total = 5000 }}
survey = {{ responses = "responses.csv" }}
automation = {{ enabled = false }}  # a sensor would do the work first
{clicks.SETTINGS}
model = {{ windows = 1 }}
"""
CAMPAIGN = '[[campaigns]]\nname = "Item {0}"\nitems = ["Item {0}"]\nk = 10000\nholdout = 0.1\n'
DAYS = "2026-03-01", "2026-03-03"
TAGS = dict(zip(("dagster/asset_partition_range_start", "dagster/asset_partition_range_end"), DAYS, strict=True))
FORCED = ("experiment_results", "budget_plan", "report")
PREVIEWS = {
    "items": {"items": ["Item 40"]},
    "brief": {"text": "Freshly roasted coffee"},
    "look-alikes": {"seed_users": list(map(str, range(500)))},
    "rule": {"where": "age > 30 and orders > 3"},
}
LAUNCH = """mutation($run: ExecutionParams!) {
    launchRun(executionParams: $run) { __typename ... on LaunchRunSuccess { run { id } } } }"""
STATUS = "query($id: ID!) { runOrError(runId: $id) { ... on Run { status } } }"
LOCATION = "{ repositoriesOrError { ... on RepositoryConnection { nodes { name location { name } } } } }"

_items = count(1)


def generate(customers: int) -> None:
    import audiences
    import customers as orders
    import experiments
    import serving
    import surveys

    tenth = customers // 10
    orders.generate(customers / orders.CUSTOMERS)
    audiences.generate(customers)
    experiments.write_people(customers)
    experiments.write_report(tenth)
    surveys.write_survey("responses.csv", tenth // 10)
    clicks.generate_days(0, 3, tenth)
    clicks.generate_next(tenth, tenth)
    serving.split_next()
    pd.read_csv("next.csv", nrows=1).to_csv("one.csv", index=False)
    Path("devices.csv").write_text("user_id,alias\n" + "".join(f"{n},d{n}\n" for n in range(2 * tenth)))


def add_campaign(bench: Bench) -> None:
    with (bench.folder / "adtarget.toml").open("a") as settings:
        settings.write(CAMPAIGN.format(next(_items)))


def runs(bench: Bench, run: Callable[..., object]) -> Jobs:
    """`run` brings everything up to date, or else rebuilds the table that it is given."""
    yield "Run, with nothing stale", run
    for table in FORCED:
        yield f"Rebuild `{table}`", partial(run, table)
    add_campaign(bench)
    yield "Run, with one more campaign", run


def forcing(table: str) -> dict:
    return {"ops": {table: {"config": {"force": True}}}}


def command(bench: Bench) -> Jobs:
    def job(*words: str) -> Callable[[], object]:
        return partial(bench.adtarget, *words)

    yield "`init`", job("init", "--print")
    yield "The first run", job("run")
    yield from runs(bench, lambda *table: bench.adtarget("run", *(("--force", *table) if table else ())))
    for name, keys in PREVIEWS.items():
        [(key, value)] = keys.items()
        yield f"Preview by {name}", job("preview", "new", "--k", "10000", "--set", f"{key}={json.dumps(value)}")
    yield "Load the click model, and who is barred", job("score", "one.csv", "--what-if", "--out", "scored.csv")
    yield "Confirm an upload", job("uploaded", "--yes")


def python(bench: Bench) -> Jobs:
    yield from runs(bench, lambda *table: api.run(*table, project=bench.folder, force=bool(table)))
    for name, keys in PREVIEWS.items():
        yield f"Preview by {name}", partial(api.preview, "new", project=bench.folder, k=10_000, **keys)
    yield "Load the click model, and who is barred", lambda: api.scorer(bench.folder).close()
    with api.scorer(bench.folder) as scorer:
        yield from scoring(bench, scorer.score, scorer.choose)


def scoring(bench: Bench, score: Callable[..., object], choose: Callable[..., object]) -> Jobs:
    rows, users, ads = (
        pd.read_csv(bench.folder / name, dtype=str, nrows=1000).to_dict("records")
        for name in ("next.csv", "users.csv", "offers.csv")
    )
    yield "Score 1,000 times 10 rows", lambda: [score(rows=rows[:10]) for _ in users]
    yield "Choose among 100 ads for 1,000 users", lambda: [choose(user=user, ads=ads) for user in users]


def dagster_command(bench: Bench) -> Jobs:
    def run(table: str = "") -> None:
        if table:
            bench.dagster("asset", "materialize", "--select", table, "--config-json", json.dumps(forcing(table)))
        else:
            bench.dagster("job", "execute", "--job", "main", "--tags", json.dumps(TAGS))

    yield from runs(bench, run)


def dagster_ui(bench: Bench) -> Jobs:
    def ask(query: str, **variables: object) -> dict:
        [answer] = client.post("/graphql", json={"query": query, "variables": variables}).json()["data"].values()
        return answer

    def repository() -> dict | None:
        with suppress(httpx.TransportError):
            for found in ask(LOCATION).get("nodes", ()):
                return {"repositoryName": found["name"], "repositoryLocationName": found["location"]["name"]}
        return None

    def run(table: str = "") -> None:
        launch = {"selector": repository() | {"jobName": "main"}}
        if table:
            launch["selector"]["assetSelection"], launch["runConfigData"] = [{"path": [table]}], forcing(table)
        else:
            launch["executionMetadata"] = {"tags": [{"key": key, "value": day} for key, day in TAGS.items()]}
        launched = ask(LAUNCH, run=launch)
        assert "run" in launched, launched
        wait_for(lambda: ask(STATUS, id=launched["run"]["id"])["status"] in ("SUCCESS", "FAILURE"))
        assert ask(STATUS, id=launched["run"]["id"])["status"] == "SUCCESS"

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with bench.server("ui", "--port", str(port)) as server, server.client() as client:
        yield "Start the server", partial(wait_for, repository)
        yield from runs(bench, run)


def app(bench: Bench) -> Jobs:
    def get(path: str) -> str:
        return client.get(path).raise_for_status().text

    def call(path: str, **body: object) -> None:
        client.post(path, json=body).raise_for_status()

    def preview(keys: dict, expected: str = "Expected buyers", **fields: str) -> None:
        [(key, value)] = keys.items()
        form = {"sql": value} if key == "where" else {"source": key, key: value if key == "text" else ",".join(value)}
        page = client.post("/audience", data=form | fields | {"k": 10_000}, headers={"X-Live": "1"})
        assert expected in page.text, f"The preview of {key} failed."

    def start(path: str, **form: object) -> None:
        assert client.post(path, data=form).is_redirect
        wait_for(lambda: "data-poll" not in get("/progress"))
        assert ">Done<" in get("/progress")

    with bench.server("serve", "--port", "0") as server, server.client() as client:
        yield "Start the server", partial(get, "/api/health")
        for path in ("/", "/audience", "/results", "/report", "/lists"):
            yield f"The page `{path}`", partial(get, path)
        for name, keys in PREVIEWS.items():
            yield f"Preview by {name}", partial(preview, keys)
        yield "Look up a person", partial(preview, PREVIEWS["rule"], "They ", person="person.7@example.com")
        yield from scoring(bench, partial(call, "/api/score"), partial(call, "/api/choose"))
        yield "Run, with nothing stale", partial(start, "/run")
        item = f"Item {next(_items)}"
        form = {"do": "save", "name": item, "source": "items", "items": item, "k": 10_000, "holdout": 10}
        yield "Run, with one more campaign", partial(start, "/audience", **form)


def privacy(bench: Bench) -> Jobs:
    """These come last, since they leave the project stale."""
    before = (opt_outs := bench.folder / "opt_outs.csv").read_text()
    opt_outs.write_text(before + "".join(f"person.{n}@example.com,\n" for n in range(50)))
    yield "Run, with 50 more opt-outs", partial(bench.adtarget, "run")
    opt_outs.write_text(before)
    yield "`readmit`", partial(bench.adtarget, "readmit", "person.7@example.com")
    yield "`forget --no-rebuild`", partial(bench.adtarget, "forget", "--no-rebuild", "person.8@example.com")


def wait_for(is_done: Callable[[], object]) -> None:
    while not is_done():
        time.sleep(0.2)


STAGES = [
    ("Command", command),
    ("Python", python),
    ("`dagster`", dagster_command),
    ("Dagster's UI", dagster_ui),
    ("App", app),
    ("Command", privacy),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("customers", nargs="*", type=int, default=[100_000, 1_000_000])
    cells: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for customers in parser.parse_args().customers:
        with scratch() as bench:
            bench.python(__file__, "generate", customers)
            bench.configure(SETTINGS + CAMPAIGN.format(next(_items)))
            for interface, jobs in STAGES:
                for name, job in jobs(bench):
                    started = time.perf_counter()
                    job()
                    cells[name][interface].append(f"{time.perf_counter() - started:.1f}")
                    print(f"{customers:,}, {interface}: {name}: {cells[name][interface][-1]}", file=sys.stderr)
    interfaces = list(dict(STAGES))
    print(f"| Job | {' | '.join(interfaces)} |\n|---|{'--:|' * len(interfaces)}")
    for name, seconds in cells.items():
        print(f"| {name} | {' | '.join(', '.join(seconds[each]) for each in interfaces)} |")


if __name__ == "__main__":
    generate(int(sys.argv[2])) if sys.argv[1:2] == ["generate"] else main()
