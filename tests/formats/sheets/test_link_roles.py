import csv
import io
import shlex
from itertools import permutations
from pathlib import Path

import pytest

from dubio.formats.rules.writer import dump
from dubio.formats.sheets.links import LinkOptions, read_links
from dubio.formats.sheets.roles import Role
from dubio.model.answers import Answer
from dubio.model.errors import InputError
from tests.enumeration import Enumeration

LAYOUTS = Path(__file__).parent / "layouts"
WEIGHED = {("flu", "fever"): 0.8, ("flu", "cough"): 0.5, ("cold", "cough"): 0.6, ("cold", "sneeze"): 0.9}
TICKED = dict.fromkeys(WEIGHED, 0.8)


def links(kb):
    return {(str(rule.condition), str(rule.conclusion)): rule.strength for rule in kb.rules}


@pytest.mark.parametrize(
    ("name", "hypotheses", "findings", "rules"),
    [
        ("row-id.csv", ("Karat", "Busuk"), 3, 4),
        ("serial-column.csv", ("Rust", "Rot"), 3, 4),
        ("list-in-a-cell.csv", ("Rust", "Root rot", "Mildew"), 5, 7),
        ("name-once.csv", ("Rust", "Rot"), 3, 4),
        ("total-row.csv", ("Bearing", "Winding"), 3, 5),
        ("hmerge.xlsx", ("A", "B"), 3, 6),
    ],
)
def test_samples(name, hypotheses, findings, rules):
    kb = read_links(LAYOUTS / name)
    assert (kb.hypotheses, len(kb.questions), len(kb.rules)) == (hypotheses, findings, rules)


def test_a_failure_analysis_has_one_cause_at_a_time():
    kb = read_links(LAYOUTS / "fmea.csv")
    assert links(kb) == {("Cause is Worn seal", "Puddle"): 0.8, ("Cause is No oil", "Loud noise"): 0.8}
    assert kb.variables["Cause"].advice_for(0) == "Component: Pump\nFailure Mode: Leak"
    assert read_links(LAYOUTS / "fmea.csv", LinkOptions(one_fault=False)).hypotheses == ("Worn seal", "No oil")


@pytest.mark.parametrize(
    "text",
    [
        "Potential Failure Mode,Potential Effect(s) of Failure,SEV,Potential Cause(s) of Failure / Leak,wet,5,seal"
        " / Jam,loud,9,oil",
        "ID,Component,Failure Mode,Effect,Severity / 1,Pump,seal,wet,5 / 2,Pump,oil,loud,9",
        "Failure Mode,Local Effect,End Effect,Cause,S,O / Leak,wet,,seal,5,4 / Jam,,loud,oil,7,1",
        "Fehlerart;Fehlerfolge;Fehlerursache;B;A;E;RPZ / Leck;wet;seal;5;4;2;40 / Klemmt;loud;oil;9;2;3;54",
    ],
)
def test_failure_analyses(read, text):
    assert links(read(text, one_fault=False)) == {("seal", "wet"): 0.8, ("oil", "loud"): 0.8}


def test_the_numbers_of_the_samples():
    listed = read_links(LAYOUTS / "list-in-a-cell.csv")
    mildew = Enumeration(listed, {"white dust": Answer.certain(0)}).marginal("Mildew")
    assert mildew[0] == pytest.approx(0.8991, abs=1e-4)
    percent = read_links(LAYOUTS / "percent-heading.csv")
    assert [percent.prior(name)[0] for name in percent.hypotheses] == [0.005, 0.002]
    measures = {("Spots", "Rust"): 0.7, ("Spots", "not Rot"): 0.5, ("Wilt", "Rot"): 0.9}
    assert links(read_links(LAYOUTS / "mb-md.csv")) == measures
    assert links(read_links(LAYOUTS / "hmerge.xlsx"))["A", "s2"] == 0.9


@pytest.mark.parametrize(("name", "cells"), [("array.xlsx", [(2, 3)]), ("ref-column.xlsx", [(2, 3), (3, 3)])])
def test_each_cell_without_a_value_is_an_error(name, cells):
    with pytest.raises(InputError) as caught:
        read_links(LAYOUTS / name)
    assert [(error.location[1:], error.code) for error in caught.value.diagnostics] == [(c, "no-value") for c in cells]


@pytest.mark.parametrize(
    "text",
    [
        # Headings in no language that Dubio knows.
        "aa,bb,cc,dd / 1,flu,fever,0.8 / 2,flu,cough,0.5 / 3,cold,cough,0.6 / 4,cold,sneeze,0.9",
        "aa,bb,cc,dd / R1,flu,fever,0.8 / R2,flu,cough,0.5 / R5,cold,cough,0.6 / R7,cold,sneeze,0.9",
        "aa,bb,cc,dd / 10,flu,fever,0.8 / 20,flu,cough,0.5 / 30,cold,cough,0.6 / 40,cold,sneeze,0.9",
        "aa,bb,cc,dd / 0.8,flu,fever,R1 / 0.5,flu,cough,R2 / 0.6,cold,cough,R3 / 0.9,cold,sneeze,R4",
        "aa,bb,cc (%) / flu,fever,80 / ,cough,50 / cold,cough,60 / ,sneeze,90",
        "aa,bb,cc / flu,, / ,fever,0.8 / ,cough,0.5 / cold,, / ,cough,0.6 / ,sneeze,0.9",
        "aa,bb,cc,dd / flu,fever,0.8,often / flu,cough,0.5,dry / cold,cough,0.6,wet / cold,sneeze,0.9,loud",
        "aa,bb,cc,dd / virus,flu,fever,0.8 / virus,flu,cough,0.5 / virus,cold,cough,0.6 / virus,cold,sneeze,0.9",
        "a,b,c,d,e / P1,flu,G1,fever,0.8 / P1,flu,G2,cough,0.5 / P2,cold,G2,cough,0.6 / P2,cold,G3,sneeze,0.9",
        "aa,bb,cc / flu,fever,0.8 / flu,cough,0.5 / cold,cough,0.6 / cold,sneeze,0.9 / zz,,2.8",
        "aa,bb,fever,cough,sneeze / 1,flu,0.8,0.5, / 2,cold,,0.6,0.9",
        "aa,bb,fever,cough,sneeze / D1,flu,0.8,0.5, / D2,cold,,0.6,0.9",
        "aa,bb,fever,cough,sneeze / virus,flu,0.8,0.5,NA / virus,cold,,0.6,0.9",
        "aa,fever,cough,sneeze,zz / flu,0.8,0.5,,1.3 / cold,,0.6,0.9,1.5 / zz,0.8,1.1,0.9,2.8",
        "aa,fever (%),cough (%),sneeze (%) / flu,80,50, / cold,,60,90",
        # Headings that say something.
        "Source,Target,Weight / flu,fever,0.8 / flu,cough,0.5 / cold,cough,0.6 / cold,sneeze,0.9",
        "Fault,Description,Weight / flu,fever,0.8 / flu,cough,0.5 / cold,cough,0.6 / cold,sneeze,0.9",
        "Nr.;Symptom;Krankheit;Anteil in % / 1;fever;flu;80 / 2;cough;flu;50 / 3;cough;cold;60 / 4;sneeze;cold;90",
        "症状,疾病名称,概率 / fever,flu,0.8 / cough,flu,0.5 / cough,cold,0.6 / sneeze,cold,0.9 / 合计,,",
        "№,Симптом,flu,cold,Итого / 1,fever,0.8,,0.8 / 2,cough,0.5,0.6,1.1 / 3,sneeze,,0.9,0.9",
        "Problem,Possible cause,P / fever,flu,0.8 / cough,flu,0.5 / ,cold,0.6 / sneeze,cold,0.9",
        "disease_id,disease,symptom_id,symptom,weight / 1,flu,1,fever,.8 / 1,flu,2,cough,.5 / 2,cold,2,cough,.6"
        " / 2,cold,3,sneeze,.9",
        "disease,cause,symptom,p / flu,A,fever,0.8 / flu,A,cough,0.5 / cold,B,cough,0.6 / cold,B,sneeze,0.9",
        "Disease,Symptom 1,Weight 1,Symptom 2,Weight 2 / flu,fever,0.8,cough,0.5 / cold,cough,0.6,sneeze,0.9",
    ],
)
def test_layouts_with_strengths(read, text):
    assert links(read(text)) == pytest.approx(WEIGHED)


@pytest.mark.parametrize(
    "text",
    [
        "flu,fever / flu,cough / cold,cough / cold,sneeze",
        "aa,bb / flu,fever; cough / cold,cough; sneeze",
        'aa,bb,cc / 1,"fever, cough",flu / 2,"cough, sneeze",cold',
        "aa,bb1,bb2,bb3 / flu,fever,cough, / cold,cough,sneeze,",
        "Enfermedad,Síntoma 1,Síntoma 2,Tratamiento / flu,fever,cough,rest / cold,cough,sneeze,tea",
        "Symptom,Cause 1,Cause 2 / fever,flu, / cough,flu,cold / sneeze,cold,",
        'Symptom,Possible causes / fever,flu / cough,"flu, cold" / sneeze,cold',
        "symptom,disease / fever,flu / cough, / cough,cold / sneeze,",
        "aa,fever,cough,sneeze / flu,x,x, / cold,,x,x / Total,1,2,1 / Average,0.5,1,0.5",
        'Disease,Symptoms,Contagious,Days / flu,"fever, cough",TRUE,9 / cold,"cough, sneeze",FALSE,5',
        "Disease,Symptom,Severity / flu,fever,5 / flu,cough,3 / cold,cough,2 / cold,sneeze,1",
        "aa,bb,cc / flu,120,fever / ,,cough / cold,300,cough / ,,sneeze",
        "aa,fever,cough,sneeze / flu,1,1,0 / cold,0,1,1",
        "aa,fever,cough,sneeze / flu,1.0,1.0,0.0 / cold,0.0,1.0,1.0",
        "aa,fever,cough,sneeze / flu,TRUE,TRUE,FALSE / cold,FALSE,TRUE,TRUE",
        "aa,fever,cough,sneeze / flu,ja,ja,nein / cold,nein,ja,ja",
        "aa,fever,cough,sneeze / flu,●,●, / cold,,●,●",
        "Gejala,flu,cold / fever,√, / cough,√,√ / sneeze,,√",
        "aa,bb,cc / flu,fever,1 / flu,cough,1 / flu,sneeze,0 / cold,cough,1 / cold,sneeze,1",
    ],
)
def test_layouts_without_strengths(read, text):
    assert links(read(text)) == TICKED


def test_a_list_keeps_all_it_says_in_any_order_of_columns(read):
    columns = [
        ("No", 1, 2, 3),
        ("Fault", "Flat", "Flat", "Worn"),
        ("Symptom", "Dim", "Silent", "Silent"),
        ("Probability", 0.7, 0.9, 0.8),
        ("Question", "Are the lights dim?", "Is it silent?", ""),
        ("Cost", 2, 1, 1),
        ("Help", "Look at night.", "", ""),
        ("Advice", "Charge it.", "", "See a garage."),
        ("Repair", "New battery", "New battery", "New starter"),
        ("Repair cost", "$90", "$90", "200 €"),
    ]
    texts = set()
    for order in permutations(range(4)):
        text = io.StringIO()
        rest = columns[4:] if order[0] % 2 else columns[:3:-1]
        csv.writer(text).writerows(zip(*rest[:3], *(columns[index] for index in order), *rest[3:], strict=True))
        texts.add(dump(kb := read(text.getvalue())))
    assert len(texts) == 1
    dim, flat = kb.variables["Dim"], kb.variables["Flat"]
    assert (dim.ask, dim.cost, dim.help, flat.advice) == ("Are the lights dim?", 2, "Look at night.", "Charge it.")
    assert [(repair.action, repair.cost) for repair in flat.repairs] == [("New battery", 90)]
    fault = read(text.getvalue(), one_fault=True).variables["Fault"]
    assert fault.advice_for(1) == "See a garage." and [(r.value, r.cost) for r in fault.repairs] == [(0, 90), (1, 200)]


def test_counts_give_priors_and_codes_leave_the_labels(read):
    kb = read(
        "Disease,Count of cases,Symptom / UMLS:C0001_flu^UMLS:C0002_grippe,30,HP:0001945 fever / ,,ache / cold,10,ache"
    )
    assert [(kb.variables[name].title, kb.prior(name)[0]) for name in kb.hypotheses] == [("flu", 0.75), ("cold", 0.25)]
    assert kb.variables["HP:0001945 fever"].ask == "fever?"


def test_a_grid_keeps_findings_whose_names_hold_the_words_of_roles(read):
    kb = read(",test,count,name lost,prior surgery,prior / a,1,0.5,,0.2,0.1 / b,,0.4,1,0.3,0.2 / cost,2,3,4,5")
    assert {name: kb.variables[name].cost for name in kb.questions} == {
        "test": 2,
        "count": 3,
        "name lost": 4,
        "prior surgery": 5,
    }


def test_a_comma_in_a_name_makes_no_list(read):
    kb = read('disease,symptom / flu,"Pain, chest" / flu,"Pain, back" / cold,"Pain, chest"')
    assert kb.questions == ("Pain, chest", "Pain, back")


@pytest.mark.parametrize(
    "text",
    [
        "aa,bb,cc,dd / flu,fever,0.8,0.1 / flu,cough,0.5,0.2 / cold,cough,0.6,0.3 / cold,sneeze,0.9,0.4",
        "aa,bb,cc / cough,flu,0.5 / fever,flu,0.8 / cough,cold,0.6 / sneeze,cold,0.9",
        "disease,aa,bb,p / flu,fever,u,0.8 / flu,cough,v,0.5 / cold,cough,u,0.6 / cold,sneeze,v,0.9",
        "disease,symptom,sign,p / flu,fever,u,0.8 / flu,cough,v,0.5 / cold,cough,u,0.6 / cold,sneeze,v,0.9",
    ],
)
def test_two_readings_are_refused_with_the_option_that_settles_them(read, text):
    with pytest.raises(InputError, match="could hold the") as caught:
        read(text)
    name, role = shlex.split(str(caught.value).split("--column")[1])[0].split("=")
    assert links(read(text, ((name, Role(role)),))) == WEIGHED


def test_certainty_factors_invent_no_priors(read):
    text = "disease,symptom,cf / flu,fever,0.8 / cold,fever,-0.4 / cold,sneeze,0.5"
    for one_fault in False, True:
        assert "prior:" not in dump(read(text, causal=False, one_fault=one_fault))
    assert read(text, causal=False, prior=0.2).variables["flu"].prior == (0.2, 0.8)


def test_a_no_may_count_against(read):
    present = {("fever", "flu"): 0.8, ("fever", "not cold"): 0.4}
    mirrored = read("disease,symptom,cf / flu,fever,0.8 / cold,fever,-0.4", absence_counts=True)
    assert links(mirrored) == present | {("not fever", "not flu"): 0.8}
    stated = read("disease,symptom,cf,cf if absent / flu,fever,0.8,-0.3 / cold,fever,-0.4,")
    assert links(stated) == present | {("not fever", "not flu"): 0.3}


def test_a_prior_for_one_fault_is_reported(read):
    assert (
        "Assumed a prior of 0.2 for 2 hypotheses." in read(",a,b / p,1,0.5 / q,0.5,1", one_fault=True, prior=0.2).notes
    )


@pytest.mark.parametrize(
    ("name", "hypotheses", "findings"), [("cf-export.csv", 12, 53), ("columbia.xlsx", 134, 401), ("fmea.csv", 1, 51)]
)
def test_published_tables(data, name, hypotheses, findings):
    kb = read_links(data / "tables" / name)
    assert (len(kb.hypotheses), len(kb.questions)) == (hypotheses, findings)


@pytest.mark.parametrize(("yes", "no"), ["✓x", "✓✗", "○×", "✅❌", ("✔\ufe0f", "X"), ("×", ""), ("○", "")])
def test_a_cross_is_a_no_beside_ticks_and_a_tick_alone(read, yes, no):
    assert links(read(f"fault,fever,cough,sneeze / flu,{yes},{yes},{no} / cold,{no},{yes},{yes}")) == TICKED


@pytest.mark.parametrize(
    ("flu", "cold"),
    [
        ("- fever\n- cough", "1. cough\n2. sneeze"),
        ("fever, and cough", "cough, sneeze"),
        ("fever + cough", "cough + sneeze"),
        ("fever/cough", "cough/sneeze"),
    ],
)
def test_lists_as_people_write_them(read, flu, cold):
    assert links(read(f'disease,symptoms / flu,"{flu}" / cold,"{cold}"')) == TICKED


def test_a_stray_semicolon_separates_among_commas(read):
    kb = read('disease,symptoms / flu,"fever, cough" / cold,"cough, sneeze" / pox,rash; itch')
    assert kb.questions == ("fever", "cough", "sneeze", "rash", "itch")


def test_a_symptom_may_list_its_causes(read):
    kb = read('Symptom,Cause / No start,"Blown fuse\nDead motor" / Noise,"Worn bearing\nLoose belt"')
    assert kb.hypotheses == ("Blown fuse", "Dead motor", "Worn bearing", "Loose belt")


def test_a_slash_within_a_name_separates_nothing(read):
    assert read("disease,symptoms / flu,nausea/vomiting / cold,cough").questions == ("nausea/vomiting", "cough")


def test_long_names_are_split_under_a_plural_heading(read):
    first, second = "a high fever that lasts for days", "a dry cough that is worse at night"
    assert read(f'disease,symptoms / flu,"{first}, {second}" / cold,{second}').questions == (first, second)


def test_a_rule_concludes_its_hypothesis(read):
    kb = read("If,Then,CF / fever,flu,0.8 / cough,cold,0.6 / fever,measles,0.7", causal=False)
    assert links(kb) == {("fever", "flu"): 0.8, ("cough", "cold"): 0.6, ("fever", "measles"): 0.7}


def test_links_between_the_keys_of_a_database_are_no_cases(read):
    kb = read("disease_id,symptom_id,weight / 1,11,0.9 / 1,12,0.5 / 2,12,0.7 / 2,13,0.4")
    assert (kb.hypotheses, kb.questions) == (("1", "2"), ("11", "12", "13"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('Patient,Symptoms / Okafor,"fever, cough" / Keane,rash', "people.*--column Patient=hypothesis"),
        ("Name,fever,cough / Ann Cole,1,0 / John Keane,1,1", "people.*--column Name=hypothesis"),
        ("xq,a,b / Ona Urbo,1,0 / Vytas Stan,1,1 / Rasa Jank,0,1 / Egle Zuk,1,0 / Lina But,1,1", "people"),
        ("noise,leak / ✓,✗ / ✗,✓", "no column names the rows"),
        ("IF,THEN,CF / fever AND ache,flu,0.8 / cough,cold,0.6", "AND or OR.*--column IF=finding"),
        ("Symptom,Flu,Cold / fever,strong,weak / ache,strong,mild / cough,weak,strong", "numbers or ticks"),
    ],
)
def test_what_only_looks_like_links_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_names_are_shown_and_asked_with_spaces(read):
    kb = read("disease,symptom / hay_fever,skin_rash / hay_fever,G_01 / flu,spotting_ urination")
    assert [kb.variables[name].ask for name in kb.questions] == ["skin rash?", "G_01?", "spotting urination?"]
    assert kb.variables["hay_fever"].title == "hay fever"
    assert "number was read" not in kb.description
