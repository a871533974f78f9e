import random
from dataclasses import replace

from dubio.reasoners.default import reiter
from dubio.reasoners.default.clauses import NO_BIT, TRUE, YES_BIT, YES_OR_NO
from dubio.reasoners.default.conflicts import incoherent_defaults
from dubio.reasoners.default.subtheories import Subtheory
from tests.reasoners.default.random_theories import SEEDS


def unless(concluded, exception):
    """The default that concludes one variable unless another is believed."""
    blocked = tuple(sorted([(concluded, NO_BIT), (exception, YES_BIT)]))
    return reiter.Default(TRUE, ((blocked,),), (concluded, YES_BIT))


def extensions(theory, numbers):
    return reiter.extensions(replace(theory, defaults=tuple(theory.defaults[number] for number in numbers)))


def test_no_blamed_default_can_be_spared_though_adding_one_can_restore_an_extension():
    incoherent = 0
    for seed in range(SEEDS * 3):
        rng = random.Random(seed)
        defaults = tuple(
            unless(concluded, rng.choice([v for v in range(5) if v != concluded]))
            for concluded in [*range(5), rng.randrange(5)]
        )
        theory = Subtheory((YES_OR_NO,) * 5, defaults, TRUE, (), frozenset())
        if reiter.extensions(theory):
            continue
        incoherent += 1
        blamed = incoherent_defaults(theory)
        assert not extensions(theory, blamed), seed
        assert all(extensions(theory, set(blamed) - {spared}) for spared in blamed), seed
    assert incoherent >= SEEDS // 5
