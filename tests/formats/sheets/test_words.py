import pytest

from dubio.formats.rules.writer import dump
from dubio.formats.sheets.links import TableOfCasesError
from dubio.model.errors import InputError

LINKS = "Flat battery,No crank,Usually.\nFlat battery,Dim lights,often\nBad starter,No crank,almost always\n"
STRENGTHS = {("Flat battery", "No crank"): 0.8, ("Flat battery", "Dim lights"): 0.6, ("Bad starter", "No crank"): 0.95}
GRID = "fault,No crank,Dim lights,prior\nFlat battery,usually,0.6,uncommon\nBad starter,almost always,never,rare\n"


@pytest.mark.parametrize(
    "text",
    [
        f"fault,symptom,probability\n{LINKS}",
        f"fault,symptom,how often\n{LINKS}",
        f"vika,oire,kuinka usein\n{LINKS}",
        LINKS,
        GRID,
        "symptom,Flat battery,Bad starter\nNo crank,usually,almost always\nDim lights,often,\nprior,uncommon,rare\n",
        "fault,symptom,frequency,probability\nFlat battery,No crank,rare,0.8\nFlat battery,Dim lights,rare,0.6\n"
        "Bad starter,No crank,often,0.95\n",
    ],
)
def test_words_are_strengths_in_every_layout(read, text):
    assert {
        (rule.condition.variable, rule.conclusion.variable): rule.strength for rule in read(text).rules
    } == STRENGTHS


def test_priors_are_words_and_the_rule_file_keeps_them(read):
    assert "prior: uncommon" in dump(read(GRID)) and "No crank: usually" in dump(read(GRID))
    assert read(GRID, one_fault=True).prior("fault") == pytest.approx((5 / 6, 1 / 6))


def test_a_near_miss_is_an_error_at_its_cell(read):
    with pytest.raises(InputError, match=r"links\.csv:3:3: 'oftn' .* did you mean 'often'"):
        read(f"fault,symptom,probability\n{LINKS}".replace("often", "oftn"))


def test_a_cost_is_never_a_word(read):
    with pytest.raises(InputError, match="'rare' is not a number"):
        read("fault,symptom,cost\nFlat battery,No crank,rare\nFlat battery,Dim lights,2\n")


def test_in_a_table_of_cases_the_words_are_answers(read):
    with pytest.raises(TableOfCasesError):
        read("diagnosis,smokes,drinks\n" + "flu,often,never\ncold,never,rarely\n" * 4)
