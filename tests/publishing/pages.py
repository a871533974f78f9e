"""Making pages, reading their data as the script does, and drawing cases to take through them."""

import base64
import json
import re
import zlib

import numpy as np

from dubio.consultation.acting.repairs import complaint
from dubio.publishing.limits import Budget
from dubio.publishing.page import page_html
from dubio.publishing.paths import Paths
from dubio.publishing.visiting import PageSetup, Visitor
from dubio.reasoners.probability.cpd import holds
from tests.benchmarks.machines import Machine, worlds


def published(kb, states=None, jobs=1, **options):
    """The worked paths, and their page."""
    setup = PageSetup(kb, **options)
    paths = Paths(Visitor(setup, jobs), Budget(kb, states))
    paths.work_out()
    return paths, page_html(setup.consultation().snapshot, paths, ["dubio", "consult", "base.yaml"])


class PageData:
    def __init__(self, html):
        self.text = zlib.decompress(base64.b64decode(re.search(r'<script id="data"[^>]*>([^<]*)', html)[1])).decode()
        data = json.loads(self.text)
        self.exits, self._states, self._pool = data["exits"], data["states"], data["pool"]

    def state(self, number):
        return self._unpack(self._states[number])

    def _unpack(self, place):
        entry = self._pool[place]
        if isinstance(entry, dict):
            return dict(zip(self._unpack(entry["k"]), map(self._unpack, entry["v"]), strict=True))
        return list(map(self._unpack, entry)) if isinstance(entry, list) else entry


def broken_machines(kb, count, seed):
    """Cases that show the complaint, whether it has one cause, several, or none that the base lists."""
    rng = np.random.default_rng(seed)
    luck = {name: rng.random(count * 100) for name in kb.variables}
    cases = np.flatnonzero(holds(complaint(kb), worlds(kb, luck, {})))[:count]
    assert len(cases) == count
    return [Machine(kb, {name: luck[name][case] for name in luck}, {}) for case in cases]


def reach(page, machine, rng, unknown_share=0.05):
    """Whether a case comes to any advice on the page, and whether it comes to its end there."""
    number, advised = 0, False
    while number is not None:
        prompt = page.state(number)["prompt"]
        if prompt["kind"] == "repair":
            advised = True
            name = prompt["choices"][0]["word"].strip("'").removeprefix("fixed ").partition("=")[0]
            key = "fixed" if machine.repair(name) else "failed"
        elif prompt["kind"] not in ("question", "ticks"):
            return True, True
        elif rng.random() < unknown_share:
            key = "unknown"
        else:
            key = ",".join(str(int(machine.world[answer["name"]])) for answer in prompt["unknown"]["answers"])
        number = page.exits[number].get(key)
    return advised, False
