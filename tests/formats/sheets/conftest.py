import pytest

from dubio.formats.sheets.links import LinkOptions, read_links
from dubio.formats.sheets.roles import TableOptions


@pytest.fixture
def read(tmp_path):
    """Reads a table of links, whose rows are separated by line breaks or by ` / `."""

    def read(text, roles=(), **options):
        (tmp_path / "links.csv").write_text(text.replace(" / ", "\n"), encoding="utf-8")
        return read_links(tmp_path / "links.csv", LinkOptions(table=TableOptions(roles=roles), **options))

    return read
