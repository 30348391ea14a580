from tests.sync.conftest import platforms, waits

__all__ = ["platforms", "waits"]
