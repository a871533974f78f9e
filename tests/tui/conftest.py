import pytest

from dubio.tui.consult import key_queue
from tests.tui.driver import LOGGED_LAMP, SHOP


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """A small base with every kind of question, in the current folder."""
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "shop.yaml"
    path.write_text(SHOP)
    return path


@pytest.fixture
def quick_fingers(monkeypatch):
    """A test presses the same key twice faster than any finger, and must not be taken to hold it down."""
    monkeypatch.setattr(key_queue, "DELAY", 0)


@pytest.fixture
def lamp(tmp_path, monkeypatch):
    """A small base with repairs and `match` phrases, in the current folder."""
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "lamp.yaml"
    path.write_text(LOGGED_LAMP)
    return path
