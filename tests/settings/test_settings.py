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
