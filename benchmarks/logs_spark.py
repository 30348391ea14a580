"""From stored logs to the 180 statistical features on Spark, with one and with two executors of one core each.

The master, the executors and the driver all run on this machine, on loopback. Needs Java and the `spark` extra.
"""

import argparse
import json
from pathlib import Path

import pyspark
from harness import measure, print_header, print_row, scratch
from logs import ADTARGET, GENERATOR, configure

EXECUTOR_MB = 3072
DEFAULTS = """
spark.driver.memory 2g
spark.executor.memory {memory}m
spark.sql.shuffle.partitions 4
spark.eventLog.enabled true
spark.eventLog.compress false
spark.eventLog.rolling.enabled false
spark.eventLog.dir file://{events}
"""


def task_seconds(events: Path) -> float:
    """The CPU time of all tasks, from Spark's event log."""
    [log] = events.glob("app-*")
    with log.open() as lines:
        tasks = [json.loads(line) for line in lines if line.startswith('{"Event":"SparkListenerTaskEnd"')]
    return sum(task.get("Task Metrics", {}).get("Executor CPU Time", 0) for task in tasks) / 1e9


def run(executors: int, days: int, rows: int) -> None:
    with scratch() as bench:
        configure(bench, spark_master=f"local-cluster[{executors},1,{EXECUTOR_MB}]" if executors else None)
        bench.python(GENERATOR, 0, days, rows, 2 * rows)
        bench.adtarget("run", "impressions")
        (folder := bench.folder / "spark").mkdir()
        (folder / "spark-defaults.conf").write_text(DEFAULTS.format(memory=EXECUTOR_MB, events=folder))
        home = bench.folder / "spark_home"  # the workers write under it
        home.mkdir()
        for part in ("bin", "jars", "python"):
            (home / part).symlink_to(Path(pyspark.__file__).with_name(part))
        environment = {"SPARK_HOME": str(home), "SPARK_CONF_DIR": str(folder), "SPARK_LOCAL_IP": "127.0.0.1"}
        cost = measure([ADTARGET, "run", "statistical_features"], bench.folder, environment)
        size = f"{days} days of {rows:,} impressions"
        if executors:
            note = f"CPU and memory are Python's alone; tasks took {task_seconds(folder):.0f} CPU seconds"
            print_row("180 features", size, f"Spark, executors: {executors}", cost, note)
        else:
            print_row("180 features", size, "without Spark", cost)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=2)
    parser.add_argument("--rows", type=int, default=1_000_000, help="impressions a day")
    parser.add_argument("--executors", type=int, nargs="*", default=[0, 1, 2], help="0 runs without Spark")
    arguments = parser.parse_args()
    print_header()
    for count in arguments.executors:
        run(count, arguments.days, arguments.rows)
