"""A standalone Spark cluster on loopback: a master, and a worker with two executors."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

LOOPBACK = "127.0.0.1"
# These JVMs live for a minute, so optimising compilers and parallel collectors only cost time.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
DEFAULTS = f"""
spark.driver.host {LOOPBACK}
spark.driver.extraJavaOptions {QUICK_JVM}
spark.executor.extraJavaOptions {QUICK_JVM}
spark.executor.cores 1
spark.executor.memory 700m
spark.locality.wait 0
spark.master.rest.enabled false
spark.shuffle.io.maxRetries 0
spark.sql.shuffle.partitions 2
spark.ui.enabled false
"""


@dataclass
class Cluster:
    url: str
    worker: subprocess.Popen

    def executors(self):
        """The worker's own child processes."""
        found = []
        for child in psutil.Process(self.worker.pid).children():
            with suppress(psutil.Error):
                found += [child] * any("ExecutorBackend" in word for word in child.cmdline())
        return found


@pytest.fixture(scope="package")
def cluster(tmp_path_factory):
    pyspark = pytest.importorskip("pyspark")
    if not shutil.which("java"):
        pytest.skip("needs Java")
    folder, home = tmp_path_factory.mktemp("cluster"), Path(pyspark.__file__).parent
    (folder / "spark-defaults.conf").write_text(DEFAULTS)
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    url = f"spark://{LOOPBACK}:{port}"

    with pytest.MonkeyPatch.context() as patch, ExitStack() as cleanup:
        for name, value in {
            "SPARK_HOME": home,
            "SPARK_CONF_DIR": folder,
            "SPARK_LOCAL_DIRS": folder,
            "SPARK_LOCAL_IP": LOOPBACK,
            "SPARK_DAEMON_JAVA_OPTS": QUICK_JVM,
        }.items():
            patch.setenv(name, str(value))

        def start(role, ready, *arguments):
            log = folder / f"{role}.log"
            command = [home / "bin/spark-class", f"org.apache.spark.deploy.{role.lower()}.{role}"]
            command += ["--host", LOOPBACK, "--webui-port", "0", *arguments]
            output = cleanup.enter_context(log.open("w"))
            process = subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True)
            cleanup.callback(process.wait)
            cleanup.callback(os.killpg, process.pid, signal.SIGKILL)
            deadline = time.monotonic() + 180
            while ready not in log.read_text():
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            return process

        start("Master", "ALIVE", "--port", str(port))
        worker = start("Worker", "Successfully registered", "-c", "2", "-m", "2g", "-d", folder / "work", url)
        yield Cluster(url, worker)
        if session := pyspark.sql.SparkSession.getActiveSession():
            session.stop()
