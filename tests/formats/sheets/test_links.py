from pathlib import Path

import pytest

from dubio.formats.sheets.links import LinkOptions, read_links
from dubio.model.answers import Answer
from dubio.model.errors import InputError
from tests.enumeration import Enumeration

SAMPLES = Path(__file__).parent / "samples"
LINKS = {("flu", "fever"): 0.8, ("flu", "cough"): 0.5, ("cold", "cough"): 0.6}


def links(kb):
    return {(str(rule.condition), str(rule.conclusion)): rule.strength for rule in kb.rules}


@pytest.mark.parametrize(
    "text",
    [
        "disease,symptom,probability\nflu,fever,0.8\nflu,cough,0.5\ncold,cough,0.6",
        "P;Symptoms;Disease name;remark\n80%;fever;flu;a\n0,5;cough;flu\n0,6;cough;cold",
        "disease,symptom,P(symptom | disease)\nflu,fever,0.8\nflu,cough,0.5\ncold,cough,0.6",
        "Krankheit;Befund;Stärke\nflu;fever;0,8\nflu;cough;0,5\ncold;cough;0,6",
        "flu,fever,0.8\nflu,cough,0.5\ncold,cough,0.6",
        ",fever,cough\nflu,0.8,0.5\ncold,,0.6",
        "fever,cough,disease\n0.8,0.5,flu\n,0.6,cold",
        "disease,remark,fever,cough\nViruses\nflu,in winter,0.8,0.5\ncold,mild,,0.6",
        "disease,fever,cough\nflu,x,0.5\ncold,-,0.6",
        "symptom \\ disease,flu,cold\nfever,0.8,0\ncough,0.5,0.6",
    ],
)
def test_layouts(read, text):
    kb = read(text)
    assert (links(kb), kb.hypotheses, kb.questions) == (LINKS, ("flu", "cold"), ("fever", "cough"))


def test_findings_may_come_first_unannounced(read):
    assert links(read(",flu,cold\nfever,0.8,\ncough,0.5,0.6", findings_first=True)) == LINKS


@pytest.mark.parametrize("sample", ["links.csv", "grid.csv"])
def test_priors_costs_and_spelling_carry_over(sample):
    kb = read_links(SAMPLES / sample)
    assert {name: kb.prior(name)[0] for name in kb.hypotheses} == {"Flat battery": 0.05, "Bad starter": 0.02}
    assert {q: kb.variables[q].cost for q in kb.questions} == {"No crank": 1, "Dim lights": 2, "Click, then nothing": 1}


def test_one_fault_at_a_time_is_bayes_rule():
    kb = read_links(SAMPLES / "links.csv", LinkOptions(one_fault=True, leak=0))
    assert kb.variables["fault"].values == ("Flat battery", "Bad starter", "none of these")
    posterior = Enumeration(kb, {"No crank": Answer.certain(0)}).marginal("fault")
    assert posterior == pytest.approx([0.045 / 0.061, 0.016 / 0.061, 0])


def test_certainty_factors_run_from_findings_to_hypotheses(read):
    text = "disease,symptom,cf\nflu,fever,0.8\ncold,fever,-0.4"
    kb = read(text, causal=False)
    assert links(kb) == {("fever", "flu"): 0.8, ("fever", "not cold"): 0.4} and not kb.rules[0].causal
    assert ("fever", "disease is not cold") in links(read(text, causal=False, one_fault=True))
    with pytest.raises(InputError, match="--as cf"):
        read(text)


def test_oddities_are_handled_and_reported(read):
    kb = read("disease,symptom,p\nflu,fever,0.8\nFlu,fever,80%\nflu,anemia,0.1\nanemia,pallor,0.9\nflu,rash,0")
    assert links(kb) == {("flu", "fever"): 0.8, ("flu", "`anemia (finding)`"): 0.1, ("anemia", "pallor"): 0.9}
    notes = "\n".join(kb.notes)
    for part in "prior of 0.1", "'Flu' as 'flu'", "repeated link (line 3)", "strength 0 (line 6)", "linked to 'rash'":
        assert part in notes


def test_all_errors_come_in_one_pass(read):
    with pytest.raises(InputError) as caught:
        read("disease,symptom,p\na,b,0.8\na,b,0.7\na,c,\na,d,80\n,e,0.1\na,f,high\na,g,0,5\n")
    assert [(*e.location[1:], e.code) for e in caught.value.diagnostics] == [
        (3, 3, "duplicate"),
        (4, 3, "blank"),
        (5, 3, "strength"),
        (6, 1, "blank"),
        (7, 3, "number"),
        (8, 4, "row"),
    ]


def test_a_long_list_of_errors_says_at_its_end_that_it_stops(tmp_path):
    (path := tmp_path / "links.csv").write_text("fault,sign,p\n" + "".join(f"a{n},b,7\n" for n in range(300)))
    with pytest.raises(InputError) as raised:
        read_links(path, LinkOptions())
    first, *_, last = raised.value.diagnostics
    assert first.location.line == 2 and "stopped after" in last.message
