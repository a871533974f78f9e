"""Times one consultation in a process of its own, and prints JSON.  Usage: python whole_steps.py KB CASE STEPS SEED

Any release can run this, as the timed part uses only calls that all have. CASE is a JSON file with every question's
value. If there is no such file, a case is drawn and written to it, which takes the release that this file belongs to.
"""

import gc
import json
import re
import sys
import time
from pathlib import Path

import dubio

LEADERS = 5
COLLECT_AFTER = 100_000  # new objects, as in the command


def reason(consultation):
    """All that a step shows. Returns the best question's variable, and the verdict of `bayes`."""
    verdicts = {name: consultation.verdict(name) for name in ("bayes", "cf", "default")}
    question = consultation.questions()[0].variable
    consultation.conclusion()
    return question, verdicts["bayes"]


def widest_bar(verdict):
    """The widest error bar of the leading hypotheses, each of which ranks by its likeliest value that is news."""
    chances = {
        name: max(chance for value, chance in own.items() if value not in ("no", "none of these"))
        for name, own in verdict.beliefs.items()
    }
    leaders = sorted(chances, key=chances.get)[-LEADERS:]
    return max((bar for name in leaders for bar in (verdict.errors or {}).get(name, {}).values()), default=0.0)


def peak_bytes():
    """Unlike `ru_maxrss`, this leaves out the process that started this one."""
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def drawn_case(kb, seed):
    """The least ordinary of five cases."""
    from dubio.reasoners.probability.model import ProbabilityModel

    cases = ProbabilityModel(kb).sample(5, seed)
    chosen = sum(cases[name] == 0 for name in kb.hypotheses).argmax()
    return {name: kb.variables[name].values[cases[name][chosen]] for name in kb.questions}


def main(base, case_file, steps, seed):
    gc.set_threshold(COLLECT_AFTER)
    consultation = dubio.Consultation(dubio.load(base))
    question, verdict = reason(consultation)
    figures = {"first": time.process_time(), "peak": peak_bytes(), "steps": [], "bars": [widest_bar(verdict)]}
    if not case_file.exists():
        case_file.write_text(json.dumps(drawn_case(consultation.kb, seed)))
    case = json.loads(case_file.read_text())
    for _ in range(steps):
        began = time.process_time()
        consultation.answer(question, case[question])
        question, verdict = reason(consultation)
        figures["steps"].append(time.process_time() - began)
        figures["bars"].append(widest_bar(verdict))
    print(json.dumps(figures))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]))
