import pytest

from adtarget_dagster.errors import UserError
from adtarget_dagster.settings import load_settings


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('[socail]\nprofiles = "p.csv"', "unknown key 'socail'. Did you mean 'social'"),
        ('[social]\nProfiles = "p.csv"', "social: unknown key 'Profiles'. Did you mean 'profiles'"),
        ("[interests]", "interests.follows: this key is required"),
        ('[[campaigns]]\nname = "a"\ntext = "x"\nk = 0', r"campaigns\[1\].k: Input should be greater"),
        ('[[campaigns]]\nname = "a"\ntext = "x"\n[[campaigns]]\nname = "A"\ntext = "y"', "2 campaigns are named 'a'"),
        ('timezone = "Paris"', "'Paris' is not a time zone"),
        ('[compute]\nmemory_limit = "lots"', "compute.memory_limit"),
        ('[ad_results]\nreport = { platform = "meta", account = "1" }', "report.since: this key is required"),
        ('[destinations.meta]\naccount = "EAAB-token"', "Tokens come from the environment"),
        ('[destinations.meta]\naccount = "1"\nbase_url = "http://example.com"', "https://"),
        ('[destinations.meta]\naccount = "1"\nvalue_based = true', "needs an .orders. section"),
        ('[destinations.google]\naccount = "1"\ntoken = "x"', "unknown key 'token'"),
        ('[orders]\nlines = { database = "SHOP_URL", query = "select 1", by_day = "time" }', "only for logs"),
        ("[social\n", "not valid TOML.*line 1"),
    ],
)
def test_a_mistake_names_its_key_and_the_remedy(project, toml, message):
    project.configure(toml)
    with pytest.raises(UserError, match=message):
        load_settings(project.folder)


def test_paths_are_relative_to_the_project_or_absolute(project, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "edges.csv"
    project.configure(f"\ufeff[social]\nprofiles = 'in/p.csv'\nedges = '{elsewhere}'")
    social = load_settings(project.folder).social
    assert (social.profiles, social.edges) == (project.folder / "in/p.csv", elsewhere)


def test_a_folder_without_settings_points_to_init(tmp_path):
    with pytest.raises(UserError, match="adtarget init"):
        load_settings(tmp_path)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ('{ database = "postgresql://me:hunter2@127.0.0.1/x", query = "select 1" }', "name of an environment"),
        ('"postgresql://me:hunter2@127.0.0.1/x"', "must begin with s3://"),
        ('"s3://me:hunter2@bucket/x.csv"', "Credentials"),
        ('"s3://bucket/*.csv"', "takes one file"),
        ('{ database = "SHOP_URL", query = "select 1", by_day = "time" }', "only for logs"),
    ],
)
def test_a_wrong_remote_input_is_explained_without_its_password(project, value, message):
    project.configure(f"[interests]\nfollows = {value}")
    with pytest.raises(UserError, match=message) as raised:
        project.plan()
    assert "hunter2" not in str(raised.value)
