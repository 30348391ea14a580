import pytest

from adtarget_dagster import api
from tests.clicks.generated import SETTINGS, lay_out, make_log
from tests.scratch import ScratchProject


@pytest.fixture(scope="session")
def log():
    log = make_log(days=2, rows=1200)
    return log.assign(os=log.os == "ios", ad=log.ad.str[3:].astype(int) + 10)


@pytest.fixture(scope="session")
def trained(tmp_path_factory, log):
    """Its logs have a flag as Python writes it, numbers for ids, and times in Berlin."""
    project = ScratchProject(tmp_path_factory.mktemp("serving"))
    lay_out(project, log, 'timezone = "Europe/Berlin"\n' + SETTINGS).build("ctr_model")
    return project


@pytest.fixture(scope="session")
def scorer(trained):
    with api.scorer(trained.folder) as scorer:
        yield scorer


@pytest.fixture
def rows(log):
    return log.drop(columns=["click", "truth"])[:20].astype(str).to_dict("records")
