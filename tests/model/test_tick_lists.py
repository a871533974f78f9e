import pytest

from dubio.formats.loading import loads
from dubio.model.errors import InputError
from dubio.model.tick_lists import parse_ticks, tick_list_lines
from dubio.model.variables import NO, YES

KB = loads('variables: {signs: {multiple: true, values: {rash: "Red, itchy skin", cough: A cough, pain: ""}}}')
LINES = tick_list_lines(KB, "Signs")


@pytest.mark.parametrize(
    "given", ["rash,pain", "PAIN, red, itchy skin", "signs_rash, pain,", ["Red, itchy skin", "pain"]]
)
def test_lines_are_named_by_value_label_or_full_name(given):
    assert [answer.value for answer in parse_ticks(LINES, given).values()] == [YES, NO, YES]


def test_none_unknown_and_a_stray():
    assert {answer.value for given in ("none", []) for answer in parse_ticks(LINES, given).values()} == {NO}
    assert all(answer.unknown for given in ("Unknown", None) for answer in parse_ticks(LINES, given).values())
    with pytest.raises(InputError, match="'signs' has no value 'red'"):
        parse_ticks(LINES, "red, cough")
