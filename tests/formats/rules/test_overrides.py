"""Reading and writing `overrides` and `assuming`."""

import pytest

import dubio
from dubio.formats.rules.reader import parse
from dubio.formats.rules.writer import dump
from dubio.model.changes import describe_changes
from dubio.report.rule import why_fired
from tests.formats.rules.samples import refusal
from tests.reasoners.default.helpers import lines

BIRDS = """
sets: {bird: [tweety, pingu, jet]}
variables:
  penguin(bird): {}
  jetpack(bird): {}
  storm: {}
  flies(bird): {hypothesis: true}
rules:
  - {id: birds, then: flies(bird), strength: 0.9}
  - {id: penguins, if: penguin(bird), unless: jetpack(bird), then: not flies(bird), strength: 0.8, overrides: birds}
  - {id: storms, if: storm, then: not flies(tweety), strength: 0.5, overrides: birds, for: cf}
"""
SMALL = "variables: {a: {}, b: {}, c: {}}\nrules:\n"


def consulted(kb, *names):
    consultation = dubio.Consultation(kb, reasoners=["cf", "default", "bayes"])
    for name in ("penguin(pingu)", "penguin(jet)", "jetpack(jet)", *names):
        consultation.answer(name, "yes")
    return consultation


@pytest.mark.parametrize("kb", [parse(BIRDS), parse(dump(parse(BIRDS)))], ids=["as written", "read back"])
def test_a_rule_overrides_the_copy_that_is_about_the_same_member(kb):
    def flying(reasoner, *names):
        return [belief["yes"] for belief in consulted(kb, *names).beliefs(reasoner).values()]

    assert describe_changes(parse(BIRDS), kb) == []
    assert flying("cf") == [0.9, -0.8, 0.9]
    assert flying("default") == flying("default", "storm") == ["all", "none", "all"]
    assert flying("cf", "storm") == [-0.5, -0.8, 0]
    assert flying("bayes", "storm") == flying("bayes")


def test_the_accounts_name_the_rule_that_overrides():
    consultation = consulted(parse(BIRDS))
    how = lines(consultation.snapshot.explain("default", "flies(pingu)", 0))
    assert any(line.startswith("overridden by penguins(pingu): birds:") for line in how)
    why = lines(why_fired(consultation.snapshot, "birds").blocks)
    assert "then flies(pingu) (0.9): a default, applied in no extension: penguins(pingu) overrides it" in " ".join(why)
    assert sum("unless overridden by penguins(pingu)" in line for line in why) >= 2


def test_a_change_of_priority_is_a_change():
    assert describe_changes(parse(BIRDS), parse(BIRDS.replace("0.8, overrides: birds", "0.8")))


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("- {id: p, then: a, overrides: q}\n- {id: q, then: b, overrides: p}", "circle: "),
        ("- {id: p, then: a, overrides: p}", "circle: p overrides p;"),
        ("- {id: birds, then: a}\n- {then: b, overrides: bird}", "no rule 'bird'; did you mean 'birds'"),
        ("- {id: p, causes: a}\n- {then: b, overrides: p, for: cf}", "give both the same 'for'"),
        ("- {assuming: b, causes: a}", "'assuming' goes only with 'then'"),
        ("- {assuming: [], then: a}", "assumes nothing"),
        ("- {assuming: [b, d], then: a}", "no variable 'd'"),
        ("- {if: c, then: a or b}", "add 'not a' to the 'if' and write 'then: b'"),
        ("- {if: c, then: a and not b}", "write 'then: {a: 1, not b: 1}'"),
        ("- {causes: a}\n" + "".join(f"- {{if: b, causes: a, overrides: r{n}}}\n" for n in range(1, 14)), "12 deep"),
    ],
)
def test_a_mistake_is_refused_with_what_to_do(rules, message):
    (diagnostic,) = refusal(SMALL + rules)
    assert message in diagnostic.message


def test_a_rule_of_an_included_file_is_overridden_by_its_own_id_alone(tmp_path):
    (tmp_path / "general.yaml").write_text(SMALL + "- {id: usual, then: a, strength: 0.9}\n- {then: c, strength: 0.5}")
    local = tmp_path / "local.yaml"
    local.write_text("include: general.yaml\nrules: [{if: b, then: not a, overrides: usual}]")
    assert str(dubio.load(local).rules[0].unless) == "b"
    local.write_text("include: general.yaml\nrules: [{if: b, then: not a, overrides: r2}]")
    with pytest.raises(dubio.InputError, match="give the rule an 'id'"):
        dubio.load(local)


def test_a_long_chain_of_priorities_stays_small():
    rules = [{"if": "b", "then": "a", "strength": 0.5, "overrides": f"r{n}"} for n in range(1, 1200)]
    kb = parse({"variables": {"a": {}, "b": {}}, "rules": [{"then": "a", "strength": 0.5}, *rules]})
    assert len(kb.rules) < 2400
    assert all(str(rule.unless).count(" ") < 2 for rule in kb.rules)
