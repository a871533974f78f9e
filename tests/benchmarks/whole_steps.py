"""Times one consultation in a process of its own, and prints JSON.  Usage: python whole_steps.py KB CASE STEPS

CASE is a JSON file with every question's value. Any release can run this, as it uses only calls that all have.
"""

import gc
import json
import re
import sys
import time
from contextlib import suppress
from pathlib import Path

import dubio

LEADERS = 5
COLLECT_AFTER = 100_000  # new objects, as in the command


def reason(consultation):
    """All that a step shows. Returns the best question's variable, and the verdict of `bayes`."""
    verdict = consultation.verdict("bayes")
    for name in ("cf", "default"):
        with suppress(dubio.Problem):  # such as having no extension, which a step shows in place of beliefs
            consultation.verdict(name)
    question = consultation.questions()[0].variable
    consultation.conclusion()
    return question, verdict


def widest_bar(verdict):
    """The widest error bar of the leading hypotheses, each of which ranks by its likeliest value that is news."""
    chances = {
        name: max(chance for value, chance in own.items() if value not in ("no", "none of these"))
        for name, own in verdict.beliefs.items()
        if own  # one that rests on some kinds of cycle has no probabilities
    }
    leaders = sorted(chances, key=chances.get)[-LEADERS:]
    return max((bar for name in leaders for bar in (verdict.errors or {}).get(name, {}).values()), default=0.0)


def peak_bytes():
    """Unlike `ru_maxrss`, this leaves out the process that started this one."""
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def main(base, case_file, steps):
    gc.set_threshold(COLLECT_AFTER)
    consultation = dubio.Consultation(dubio.load(base))
    question, verdict = reason(consultation)
    figures = {"first": time.process_time(), "peak": peak_bytes(), "steps": [], "bars": [widest_bar(verdict)]}
    case = json.loads(case_file.read_text())
    for _ in range(steps):
        began = time.process_time()
        consultation.answer(question, case[question])
        question, verdict = reason(consultation)
        figures["steps"].append(time.process_time() - began)
        figures["bars"].append(widest_bar(verdict))
    print(json.dumps(figures))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
