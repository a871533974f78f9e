import weakref

from dubio.support.memo import cached_weakly


class Thing:
    pass


def test_a_result_is_kept_for_each_set_of_arguments_until_the_first_goes():
    made = cached_weakly(lambda subject, number: Thing())
    subject, other = Thing(), Thing()
    assert made(subject, 1) is made(subject, 1)
    assert made(subject, 2) is not made(subject, 1) is not made(other, 1)
    result = weakref.ref(made(subject, 1))
    del subject
    assert result() is None
