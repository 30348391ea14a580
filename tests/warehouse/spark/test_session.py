import socket
from unittest.mock import Mock

import pytest

from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse import spark_session


def test_a_missing_pyspark_names_the_extra(monkeypatch):
    monkeypatch.setattr(spark_session, "find_spec", lambda name: None)
    with pytest.raises(UserError, match="`spark` extra"):
        spark_session.open_session("local")


def test_a_missing_java_names_the_version(monkeypatch, tmp_path):
    pytest.importorskip("pyspark")
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(UserError, match="Install Java 17"):
        spark_session.open_session("local")


def test_a_master_that_does_not_answer_is_named(monkeypatch):
    pytest.importorskip("pyspark")
    monkeypatch.setattr(spark_session, "_require_java", lambda: None)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match="No Spark master answers"):
            spark_session.open_session(f"spark://127.0.0.1:{not_listening.getsockname()[1]}")


def test_a_session_that_gets_no_executor_is_stopped(monkeypatch):
    monkeypatch.setattr(spark_session, "EXECUTOR_WAIT_SECONDS", 0)
    session = Mock()
    session.sparkContext.statusTracker().getExecutorInfos.return_value = ["the driver"]
    with pytest.raises(UserError, match="gave no executor"):
        spark_session._require_executor(session, "spark://127.0.0.1:7077")
    session.stop.assert_called_once()
