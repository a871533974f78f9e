"""Rule files that the tests of the language share."""

from pathlib import Path

import pytest

from dubio.formats.loading import bundled
from dubio.formats.rules.reader import parse
from dubio.model.errors import InputError
from dubio.model.overrides import without_flags

FILES = [*sorted((Path(__file__).parents[2] / "cases").glob("*.yaml")), *bundled().values()]

EVERYTHING = """\
format: 1
title: Every key
description: |
  Two lines,
  as written.
cf_threshold: 30%
horizon: 3
broken: fever or signs is rash
lead: CF
reasoners: [CF, bayes]
given: {fever: yes@probably, signs: [cough], temperature: 39}
otherwise: See a doctor.
thresholds: [temperature >= 41]
sets:
  person: {ann: Ann, bob: Bob}
variables:
  flu: &fault {hypothesis: true, prior: 0.1, advice: Rest., repair: {action: Stay in bed, cost: 3}, initial: 0.2}
  germ:
    hypothesis: true
    values: {none: Nothing, rod: A rod, coccus: ""}
    fault: [rod, coccus]
    prior: {none: 0.9, rod: 10%}
    advice: {rod: Treat it.}
    repair: {rod: {action: Give the drug, cost: 20, includes: flu}}
    source: A textbook
    match: {rod: [rods seen, '{} bacilli'], none: no growth}
  temperature:
    range: [34, 43]
    unit: °C
    prior: {mean: 36.8, sd: 0.4}
    terms: {high: [37.5, 38.5, 43, 43]}
    ask: "Temperature?"
    help: Under the tongue.
    match: ['T = {}', {36.8: afebrile}]
  fever: {label: Fever, table: [{when: temperature is high, p: 0.9}, {when: not temperature is high, p: 0.01}]}
  signs: {multiple: true, values: [rash, cough], prior: {rash: 0.02}, ask: "Which?", cost: 2, ask_if: fever}
  sounds: {multiple: true, values: [wheeze, rattle], prior: rare, match: {wheeze: {yes: wheezes, no: no wheezes}}}
  treat: {decision: true, knows: [signs, temperature]}
  met(person, person'): {ask: "Has {person} met {person'}?", prior: 0.3, match: "{person} met {person'}"}
  met(ann, bob): {prior: 0.9}
  unwell: {synonyms: [ill, poorly]}
  tired: {is_a: unwell}
rules:
  - {id: lingers, if: previous flu, causes: flu, strength: 0.7, source: Common sense}
  - if: flu
    unless: treat
    causes: {temperature > 37.5: 0.8, signs is cough: Often}
  - {if: not temperature < 36 and (fever or signs is rash), then: germ is none, strength: -0.4, for: [CF, mine]}
  - {if: met(person, person') and person is not person', then: flu, strength: 0.1}
  - {id: worn, if: fever, assuming: [tired, temperature < 36 or flu], unless: treat, then: tired}
  - {id: rested, if: treat, unless: flu, then: not tired, strength: 0.6, overrides: [worn]}
utilities:
  - {when: treat and flu, utility: 10}
  - {utility: -1}
lesson: {story: Once., predict: "What then?", moral: So., watch: [flu, germ is rod], sweep: r3, reasoners: [naive]}
cases:
  - name: all of it
    earlier: [{answers: {fever: yes}, tried: germ is rod}, {answers: {fever: unknown}}]
    answers: {temperature: 38.2 °C, signs: [rash], germ: {rod: 0.6, coccus: 30%}, met(bob, ann): yes@0.9}
    tolerance: 0
    expect:
      bayes: {flu: 0.5, temperature > 40: 0.1}
      default: {not flu: some}
      dempster: {flu: [0.2, 0.7]}
      cf: problem
      extensions: 0
      next: fever
      bits: {fever: 0.1}
      utilities: {not treat: 0}
      vpi: {fever: 2}
"""


def refusal(text, file="f.yaml"):
    with pytest.raises(InputError) as caught:
        parse(text, file)
    return caught.value.diagnostics


def meaning(kb):
    """Everything that a base says, but for places and the names of rules."""

    def numbers(p):
        return p and [f"{share:.11g}" for share in p]

    def variable(v):
        rows = v.table and [(row.when, numbers(row.p)) for row in v.table.rows]
        rest = [getattr(v, name) for name in v.__slots__ if name not in ("prior", "table", "location")]
        return numbers(v.prior), rows, rest

    def exceptions(rule):
        parts = rule.exceptions
        return parts.unless, parts.assuming, [override.condition for override in parts.overridden_by]

    kb = without_flags(kb)
    return (
        [variable(v) for v in kb.variables.values()],
        [(r.condition, exceptions(r), r.conclusion, r.strength, r.causal, r.only_for, r.source) for r in kb.rules],
        [(u.when, u.amount) for u in kb.utilities],
        [(c.name, c.answers, c.expect, c.tolerance, c.earlier) for c in kb.cases],
        (kb.title, kb.description, kb.cf_threshold, kb.horizon, kb.broken, kb.lead, kb.given, kb.otherwise),
        kb.reasoners,
    )
