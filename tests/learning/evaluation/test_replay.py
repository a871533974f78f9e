from dataclasses import replace

import numpy as np
import pytest

from dubio.learning.evaluation.replay import LabelledCase, Replayer, ReplaySettings
from dubio.learning.evaluation.sources import DrawnSource
from tests.learning.evaluation.base import KB, NO, YES


def test_a_consultation_knows_only_what_is_given_or_asked():
    known = {"d": NO, "weak": NO, "strong": YES, "gated": YES, "unasked": YES}
    replayer = Replayer(KB, ReplaySettings(("bayes",), ("entropy", "mycin"), 3))
    result = replayer.replay(LabelledCase(1, known, ["d"]))
    assert result.curves[:, :, 0, 0].tolist() == [[0.5, 0, 0, 0], [0.5, 1, 0, 0]]
    assert result.costs.tolist() == [[0, 2, 3, 3], [0, 1, 3, 3]] and result.credit_with_all_answers[0, 0] == 0
    assert replayer.replay(LabelledCase(1, known, ["unasked"])).curves[0, :, 0, 0].tolist() == [1] * 4


def test_a_question_without_an_answer_still_costs():
    result = Replayer(KB, ReplaySettings(("bayes", "default"), ("entropy",), 1)).replay(LabelledCase(1, {"d": YES}, []))
    assert result.curves[0, 1, :, 0].tolist() == [0.5, 0.5] and (result.costs[0, 1], result.unanswered) == (2, 1)


def test_sharing_work_and_skipping_what_is_not_tabulated_change_no_figure():
    cases = list(next(DrawnSource(KB, 12, 0, 0).batches())[1])
    every_point = ReplaySettings(most_questions=3)
    shared = Replayer(KB, replace(every_point, tabulated=(0, 2)))
    for case in cases:
        found, alone = shared.replay(case), Replayer(KB, every_point).replay(case)
        skipped = np.isnan(found.curves)
        assert skipped.any() and not (skipped[0].any() or skipped[:, :, 0].any() or skipped[:, [0, 2, 3]].any())
        assert found.curves[~skipped] == pytest.approx(alone.curves[~skipped])
        assert (found.stopped_after, found.costs.tolist()) == (alone.stopped_after, alone.costs.tolist())
