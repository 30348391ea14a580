import pytest

from tests.customers.shop import open_shop
from tests.scratch import ScratchProject


@pytest.fixture(scope="session")
def built_shop(tmp_path_factory):
    project = open_shop(ScratchProject(tmp_path_factory.mktemp("shop")))
    project.build("customer_quality", "people")
    return project


@pytest.fixture
def shop(built_shop, tmp_path):
    """A copy of the built shop, for a test to change."""
    return built_shop.copy_to(tmp_path / "shop")
