import os
from pathlib import Path

import pytest
import yaml

from dubio.formats.files import MAX_BYTES
from dubio.formats.loading import bundled, load, loads, locate
from dubio.formats.rules.editing import add_case
from dubio.model.answers import Answer
from dubio.model.cases import Case
from dubio.model.errors import InputError
from tests.formats.rules.samples import meaning


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = Path(name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def refusal(source):
    with pytest.raises(InputError) as caught:
        load(source)
    return str(caught.value)


def test_a_file_is_named_after_itself(write):
    kb = load(write("pump.yml", "\ufeffvariables: {a: {hypothesis: true}, b: {}}"), hypotheses=["B"])
    assert (kb.title, kb.files, kb.hypotheses) == ("pump", ("pump.yml",), ("b",))


def test_a_real_file_wins_over_a_bundled_name_and_a_folder_does_not(write):
    assert locate("Spouses") == bundled()["spouses"]
    write("spouses", "variables: {mine: {}}")
    write("cultures/notes.txt", "")
    assert list(load("spouses").variables) == ["mine"]
    assert locate("cultures") == bundled()["cultures"]


def test_the_nearest_name_is_offered(write):
    write("bases/pump.yaml", "")
    assert "did you mean 'spouses'" in refusal("spouse")
    assert "did you mean 'bases/pump.yaml'" in refusal("bases/pump")
    assert "is a folder" in refusal("bases")
    assert "no such file" in refusal("x" * 5000)


def test_a_network_opens_whatever_the_case_of_its_suffix(write):
    text = "network n {}\nvariable a { type discrete [2] {yes, no}; }\nprobability (a) { table 0.2, 0.8; }"
    kb = load(write("net.BIF", text))
    assert kb.files == ("net.BIF",) and kb.prior("a") == pytest.approx((0.2, 0.8))


def test_a_spreadsheet_points_to_convert(write):
    assert "dubio convert links.csv links.yaml" in refusal(write("links.csv", "a,b"))
    assert "save it as xlsx or CSV" in refusal(write("links.ods", "PK"))


@pytest.mark.parametrize(
    ("name", "what"),
    [
        ("a.dne", "Netica"),
        ("a.DSC", "DSC"),
        ("a.dsc.gz", "DSC"),
        ("a.uai", "UAI"),
        ("a.clp", "CLIPS"),
        ("a.pl", "Prolog"),
        ("a.yaml.gz", "unpack it first"),
    ],
)
def test_another_format_is_named_with_those_that_are_read(write, name, what):
    message = refusal(write(name, "(defrule a: [b)"))
    assert what in message and all(suffix in message for suffix in (".yaml", ".bif", ".xml", ".net", ".xdsl"))


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_another_encoding_is_not_guessed(write, encoding):
    assert "save the file as UTF-8" in refusal(write("x.yaml", "variables: {fièvre: {}}".encode(encoding)))


def test_a_file_past_the_limit(write):
    path = write("x.yaml", "variables: {a: {}}")
    os.truncate(path, MAX_BYTES + 1)
    assert "larger than the limit" in refusal(path)


def test_a_diamond_of_includes_reads_each_file_once(write):
    write("parts/base.yaml", "title: Base\ncf_threshold: 0.1\nvariables: {a: {}}\ncases: [{name: of a part}]")
    write("parts/left.yaml", "include: base.yaml\nrules: [{if: a, then: top}]")
    write("parts/right.yaml", "include: [../parts/base.yaml]\nvariables: {b: {}}")
    kb = load(write("top.yaml", "include: [parts/left.yaml, parts/right.yaml]\nvariables: {top: }\nrules: [{then: b}]"))
    assert (list(kb.variables), kb.title, kb.cf_threshold) == (["a", "b", "top"], "top", 0.1)
    assert [(case.name, case.location.file) for case in kb.cases] == [("of a part", "parts/base.yaml")]
    assert kb.files == ("top.yaml", "parts/base.yaml", "parts/left.yaml", "parts/right.yaml")
    assert [(rule.id, str(rule.location)) for rule in kb.rules] == [
        ("r1", "parts/left.yaml:2:9"),
        ("r2", "top.yaml:3:9"),
    ]


def test_a_case_is_added_to_the_file_itself_and_not_to_a_part(write):
    write("part.yaml", "variables: {a: }\ncases: [{name: theirs}]")
    kb = load(write("top.yaml", text := "include: part.yaml\n"))
    edited = add_case(text, kb, Case("ours", {"a": Answer.certain(0)}))
    assert [case.name for case in load(write("top.yaml", edited)).cases] == ["ours", "theirs"]


def test_errors_stand_in_the_file_that_has_them(write):
    write("part.yaml", "variables:\n  a: {prior: 2}")
    assert refusal(write("top.yaml", "include: part.yaml\nvariables: {a: }")).splitlines() == [
        "part.yaml:2:14: 2 is not between 0 and 1; for a percentage, write 2%",
        "top.yaml:2:13: 'a' is already declared at part.yaml:2:3; keep one",
    ]


def test_includes_that_loop_or_are_missing_or_go_too_deep(write):
    write("b.yaml", "include: a.yaml")
    assert "b.yaml:1:10: these files include each other: a.yaml -> b.yaml -> a.yaml" in refusal(
        write("a.yaml", "include: b.yaml")
    )
    assert "did you mean 'b.yaml'" in refusal(write("c.yaml", "include: b.yml"))
    chain = [write(f"{depth}.yaml", f"include: {depth + 1}.yaml") for depth in range(40)]
    assert "limit" in refusal(chain[0])


@pytest.mark.parametrize("name", ["car", "burglary", "bacteria"])
def test_text_and_a_mapping_give_the_base_that_the_file_gives(name):
    text = bundled()[name].read_text()
    assert meaning(loads("\ufeff" + text)) == meaning(load(name)) == meaning(load(yaml.safe_load(text)))


def test_the_errors_of_a_mapping_name_the_path_to_them():
    assert refusal({"variables": {"flu": {"prior": 2}}, "rules": ({"if": "flue", "then": "flu"},)}).splitlines() == [
        "<mapping>['rules'][0]['if']: there is no variable 'flue'; did you mean 'flu'?",
        "<mapping>['variables']['flu']['prior']: 2 is not between 0 and 1; for a percentage, write 2%",
    ]
    assert "type object will not do" in refusal({"variables": {"flu": {"ask": object()}}})
    endless = {}
    endless["variables"] = endless
    assert "holds itself" in refusal(endless)


def test_text_is_never_taken_for_a_name_nor_a_name_for_text():
    assert "read text with `loads`" in refusal("variables:\n  a: {}")
    with pytest.raises(InputError, match="this is not a rule file"):
        loads("car")


def test_a_file_names_its_reasoners_and_overrules_its_includes(write):
    write("part.yaml", "reasoners: [CF, naive, cf]\nvariables: {a: {}}")
    assert loads("include: part.yaml").reasoners == ("cf", "naive")
    assert loads("include: part.yaml\nreasoners: bayes").reasoners == ("bayes",)
    assert "did you mean 'bayes'" in refusal({"reasoners": ["bays"], "variables": {"a": None}})
