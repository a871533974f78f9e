import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import dubio
from dubio.notebook import displays

NOTEBOOK = Path(__file__).parents[2] / "docs" / "notebook.ipynb"
# In a process of its own, since IPython must be running when Dubio is imported, as it is in a kernel.
RUN_CELLS = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
sys.modules["matplotlib"] = None
shell = InteractiveShell.instance()
shown = []
shell.displayhook.write_format_data = lambda data, metadata=None: shown.append(data)
for cell in json.load(open(sys.argv[1], encoding="utf-8"))["cells"]:
    if cell["cell_type"] == "code":
        shell.run_cell("".join(cell["source"])).raise_error()
        if "import dubio" in "".join(cell["source"]):
            sys.modules["dubio.notebook.displays"]._PATIENCE = 60  # on a busy machine
print(json.dumps(shown))
"""


def test_the_notebook_runs_and_shows_what_its_prose_says(tmp_path):
    environment = os.environ | {"IPYTHONDIR": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", RUN_CELLS, NOTEBOOK], env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    base, alarm, why, radio, how = json.loads(run.stdout.splitlines()[-1])
    assert "image/svg+xml" in base["text/html"] and "burglary → alarm" in base["text/plain"]
    assert "<table>" in alarm["text/html"] and {"57%", "+0.56"} <= set(alarm["text/plain"].split())
    assert "Is an earthquake on the radio?" in why["text/html"]
    assert {"2%", "+0.56"} <= set(radio["text/plain"].split())
    assert "= 0.0161" in how["text/html"]


def test_a_large_base_is_cut_short_and_says_so():
    variables = {f"v{number}": {"prior": 0.1} for number in range(501)}
    rules = [{"if": "v0", "then": f"v{number}"} for number in range(1, 501)]
    text = displays.mime_bundle(dubio.load({"variables": variables, "rules": rules}))["text/plain"]
    assert text.count("→") == 20 and "first 20 arrows" in " ".join(text.split()) and "480 more rules" in text


def test_a_slow_consultation_shows_its_answers_at_once(monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(displays, "_PATIENCE", 0.01)
    monkeypatch.setattr(displays, "as_document", lambda report: released.wait(20))
    consultation = dubio.Consultation("sneeze")
    consultation.answer("sneezes", "yes")
    text = displays.mime_bundle(consultation)["text/plain"]
    released.set()
    assert "still at work" in text and "yes" in text


def test_explanations_print_as_text():
    consultation = dubio.Consultation("pitfalls/08-exclusive")
    assert str(dubio.why(consultation, "mud")).startswith("Why ask: Is there mud on the carpet?")
    assert dubio.why(consultation).title.startswith("Why ask")
    assert "cook" in dubio.how(consultation, "thief", "cook").title
    assert "butler" in dubio.how(consultation, "thief").title
    with pytest.raises(dubio.InputError, match="did you mean 'thief'"):
        dubio.how(consultation, "theif")
