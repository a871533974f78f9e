from pathlib import Path

import pytest

DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """Other people's networks and cases, which are no part of the project."""
    if not DATA.is_dir():
        pytest.skip("the third-party data is not in ../shared/data")
    return DATA


@pytest.fixture(autouse=True)
def state_folder(tmp_path_factory, monkeypatch):
    """No test touches the user's saved consultations."""
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("DUBIO_HOME", str(folder))
    monkeypatch.delenv("DUBIO_CASES", raising=False)
    return folder
