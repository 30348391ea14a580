from tests.inputs.web.conftest import site

__all__ = ["site"]
