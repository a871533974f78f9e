from dubio.formats.rules.reader import parse
from tests.formats.rules.samples import EVERYTHING

KB = parse(EVERYTHING, "all.yaml")


def test_rules():
    assert [str(rule) for rule in KB.rules] == [
        "lingers: if previous flu causes flu (0.7)",
        "r2: if flu unless treat causes temperature > 37.5 (0.8)",
        "r2: if flu unless treat causes signs_cough (0.6)",
        "r3: if temperature >= 36 and (fever or signs_rash) then germ is not none (0.4)",
        "r4: if met(ann, bob) then flu (0.1)",
        "r4: if met(bob, ann) then flu (0.1)",
        "worn: if fever assuming tired, temperature < 36 or flu unless treat then tired (1), "
        "unless rested overrides it",
        "rested: if treat unless flu then not tired (0.6)",
        "rested: if treat unless flu then rested applies (1)",
    ]
    assert KB.rules[3].only_for == {"cf", "mine"} and KB.rules[0].source == "Common sense"


def test_a_negative_strength_is_the_opposite_conclusion():
    kb = parse("variables: {a: {}}\nrules: [{then: a is no, strength: -.5}, {then: a, strength: -50%}]")
    assert [(str(rule.conclusion), rule.strength) for rule in kb.rules] == [("a", 0.5), ("not a", 0.5)]
