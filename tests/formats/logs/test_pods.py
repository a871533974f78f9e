from pathlib import Path

import pytest

from dubio.formats.loading import load
from dubio.formats.logs.reading import read_log
from dubio.model.variables import YES
from dubio.reasoners.probability.model import ProbabilityModel

SAMPLES = sorted((Path(__file__).parent / "samples").glob("*.txt"))  # each is named after its fault


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.stem)
def test_the_description_of_a_pod_is_enough_to_find_its_fault(sample):
    kb = load("pods")
    with sample.open("rb") as stream:
        reading = read_log(kb, stream)
    assert not reading.conflicts and not reading.misfits
    beliefs = ProbabilityModel(kb).given({**kb.given, **reading.answers}).marginals(kb.hypotheses)
    assert [name for name in kb.hypotheses if beliefs[name][YES] > 0.2] == [sample.stem]
