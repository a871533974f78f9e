"""The definition, on the textbook's examples."""

import pytest

from dubio.reasoners.default.acceptance import Acceptance
from dubio.reasoners.default.clauses import FALSE, NO_BIT, TRUE, YES_BIT, YES_OR_NO
from dubio.reasoners.default.reiter import (
    Default,
    InconsistentFacts,
    Theory,
    acceptance,
    closure_of_facts,
    extensions,
    pooled_extensions,
)

DOMAINS = (YES_OR_NO,) * 3
A, B, C = ((variable, YES_BIT) for variable in range(3))
NOT_A, NOT_B, NOT_C = ((variable, NO_BIT) for variable in range(3))


def all_of(*lits):
    return tuple((lit,) for lit in lits)


def default(prerequisite, exception, consequent):
    return Default(prerequisite, (exception,), consequent)


def th(*clauses):
    return closure_of_facts(Theory(DOMAINS, (), clauses))


def test_the_nixon_diamond_has_an_extension_for_each_side():
    defaults = default(all_of(A), all_of(NOT_C), C), default(all_of(B), all_of(C), NOT_C)
    found = extensions(Theory(DOMAINS, defaults, all_of(A, B)))
    assert found == {th(*all_of(A, B, C)), th(*all_of(A, B, NOT_C))}
    assert [acceptance(all_of(lit), found) for lit in (A, C, NOT_A)] == [
        Acceptance.SCEPTICAL,
        Acceptance.CREDULOUS,
        Acceptance.REJECTED,
    ]


def test_a_further_fact_takes_a_belief_back():
    birds_fly = (default(all_of(A), all_of(NOT_B), B),)
    assert extensions(Theory(DOMAINS, birds_fly, all_of(A))) == {th((A,), (B,))}
    assert extensions(Theory(DOMAINS, birds_fly, all_of(A, NOT_B))) == {th((A,), (NOT_B,))}


def test_a_belief_cannot_rest_on_itself():
    defaults = default(all_of(A), all_of(NOT_B), B), default(all_of(B), all_of(NOT_A), A)
    assert extensions(Theory(DOMAINS, defaults, TRUE)) == {th()}


def test_defaults_do_not_reason_by_cases():
    defaults = default(all_of(A), all_of(NOT_C), C), default(all_of(B), all_of(NOT_C), C)
    assert extensions(Theory(DOMAINS, defaults, ((A, B),))) == {th((A, B))}


def test_an_odd_loop_of_exceptions_has_no_extension():
    defaults = default(TRUE, ((NOT_A, B),), A), default(TRUE, ((NOT_B, C),), B), default(TRUE, ((A, NOT_C),), C)
    assert extensions(Theory(DOMAINS, defaults, TRUE)) == set()


def test_inconsistent_facts_have_the_one_inconsistent_extension():
    theory = Theory(DOMAINS, (default(TRUE, all_of(NOT_B), B),), all_of(A, NOT_A))
    (extension,) = extensions(theory)
    assert FALSE in extension
    with pytest.raises(InconsistentFacts):
        pooled_extensions(theory, ())


def test_assumptions_are_kept_by_count_and_outrank_defaults():
    theory = Theory(DOMAINS, (default(TRUE, all_of(B), NOT_B),), ((NOT_A, NOT_B), (NOT_A, NOT_C)))
    assert pooled_extensions(theory, all_of(A, B, C)) == {th(*all_of(NOT_A, B, C))}


def test_a_default_that_is_not_normal_can_leave_no_extension():
    assert extensions(Theory(DOMAINS, (default(TRUE, all_of(NOT_A), B),), all_of(NOT_B))) == set()
    assert extensions(Theory(DOMAINS, (default(TRUE, all_of(A), A),), TRUE)) == set()


def test_each_justification_need_be_consistent_only_by_itself():
    apart, together = Default(TRUE, (all_of(A), all_of(NOT_A)), B), default(TRUE, TRUE, B)
    assert extensions(Theory(DOMAINS, (apart,), TRUE)) == {th((B,))}
    assert extensions(Theory(DOMAINS, (together,), TRUE)) == {th()}
