"""The keys of a rule file. The reader accepts these and no others, and the JSON Schema is made from them."""

from typing import NamedTuple

FORMAT = 1  # the version of the language
REASONERS = ("bayes", "cf", "default", "naive", "dempster", "fuzzy")  # the built-in ones; a file may name others


class KeySpec(NamedTuple):
    """What the JSON Schema says about one key."""

    shape: str  # the name of a definition in `schema.py`; `[x]` is a list of those, and `{x}` a mapping to them
    description: str  # an editor shows this as help


KeyTable = dict[str, KeySpec]  # the keys that one kind of mapping may have

FILE: KeyTable = {
    "format": KeySpec("number", f"The version of the language: {FORMAT}."),
    "title": KeySpec("text", "The name shown for the rule base; the file's name if absent."),
    "description": KeySpec("text", "What the rule base is for, and where its numbers come from."),
    "include": KeySpec(
        "names", "Other rule files that join this base, with their cases, by their paths from this one."
    ),
    "cf_threshold": KeySpec("chance", "The certainty factor that a rule's `if` must exceed; 0.2 if absent."),
    "calibration": KeySpec(
        "calibration", "The power to which the answers' likelihood is raised, or its `yes`, `no` and `fading`."
    ),
    "horizon": KeySpec("number", "How many steps a plan looks ahead."),
    "broken": KeySpec("text", "The complaint that a repair must end, as a condition."),
    "reasoners": KeySpec("names", "The reasoners to show side by side; bayes, cf and default if absent."),
    "lead": KeySpec("text", "The reasoner that ranks the rows, gives the verdict and says when to stop."),
    "given": KeySpec("{answer}", "The answers that a consultation starts with, by variable. They can be taken back."),
    "otherwise": KeySpec("text", "What to do when the fault is none that the base knows."),
    "thresholds": KeySpec("names", "Comparisons at which to cut numbers, beside those that the rules make."),
    "sets": KeySpec("{values}", "Named sets of things. A set's name is a placeholder for each of its members."),
    "variables": KeySpec("{variable}", "What can be true, asked or chosen, by name."),
    "rules": KeySpec("[rule]", "What suggests or causes what."),
    "utilities": KeySpec("[utility]", "What each outcome is worth. They add up."),
    "lesson": KeySpec("lesson", "What the guided tour says about the first case."),
    "cases": KeySpec("[case]", "Answers and the results to expect, for `dubio test`."),
}
VARIABLE: KeyTable = {
    "hypothesis": KeySpec("flag", "Whether this is being diagnosed."),
    "fault": KeySpec("names", "The value that is a fault, or a list of those. The other values are no finding."),
    "decision": KeySpec("flag", "Whether this is chosen, not observed."),
    "label": KeySpec("text", "The name that people see."),
    "synonyms": KeySpec("names", "Other words by which a search finds it."),
    "is_a": KeySpec("names", "The yes/no variables of which this one is a kind. A yes holds above it, and a no below."),
    "values": KeySpec(
        "values", "Its values: a list, a mapping to their labels, or a set's name. Yes and no if absent."
    ),
    "multiple": KeySpec("flag", "Whether several values may hold: one yes/no variable each, asked as a tick-list."),
    "group": KeySpec("text", "The tick-list of which this yes/no variable is a line."),
    "range": KeySpec("[number]", "Makes it a number, from the first of these to the second."),
    "step": KeySpec("number", "The number's smallest move; the finest decimal place in use if absent."),
    "unit": KeySpec("text", "The number's unit."),
    "terms": KeySpec("{[number]}", "Graded words for the number, each with the four corners of a trapezoid."),
    "prior": KeySpec("distribution", "Its distribution when no rule fires: a base rate, or a leak."),
    "initial": KeySpec("distribution", "The distribution of `previous x` at the first step."),
    "ask": KeySpec("text", "The question that finds it out."),
    "cost": KeySpec("number", "What asking costs."),
    "ask_if": KeySpec("text", "The condition, on the answers, under which the question makes sense."),
    "knows": KeySpec("names", "The variables that are observed before this decision is taken."),
    "help": KeySpec("text", "How to answer the question."),
    "match": KeySpec("phrases", "Phrases by which a log answers it: for yes, or by value. `{}` stands for a number."),
    "advice": KeySpec("advice", "What to do if it holds: one text, or one for each value."),
    "repair": KeySpec("repairs", "The action that cures it and its cost, or one such for each value."),
    "source": KeySpec("text", "Where this knowledge comes from."),
    "table": KeySpec("[row]", "Its distribution outright, in place of rules. The first row that matches counts."),
}
CALIBRATION: KeyTable = {
    "yes": KeySpec("number", 'The power for all the answers but those of "no"; 1 if absent.'),
    "no": KeySpec("number", 'The power for what the answers of "no" add to the others; 1 if absent.'),
    "fading": KeySpec("number", "How fast each power falls as its answers add up, from 0 to 1; 0 if absent."),
}
ROW: KeyTable = {
    "when": KeySpec("text", "The condition under which the row counts; always if absent."),
    "p": KeySpec("distribution", "The probability of yes, or one for each value."),
}
NORMAL: KeyTable = {
    "mean": KeySpec("number", "The mean."),
    "sd": KeySpec("number", "The standard deviation."),
}
REPAIR: KeyTable = {
    "action": KeySpec("text", "What to do."),
    "cost": KeySpec("number", "What it costs; 1 if absent."),
    "includes": KeySpec("names", "The other faults that it also mends, each of which has a repair of its own."),
}
RULE: KeyTable = {
    "id": KeySpec("text", "Its name in explanations; r1, r2 and so on if absent."),
    "if": KeySpec("text", "The condition under which it fires; always if absent."),
    "unless": KeySpec("text", "The exception."),
    "assuming": KeySpec(
        "names", "What must not be known to be false: a condition, or a list of them. Only with `then`."
    ),
    "overrides": KeySpec("names", "The ids of the rules that do not apply wherever this one does."),
    "then": KeySpec("conclusions", "What the condition suggests: a conclusion, or a mapping from those to strengths."),
    "causes": KeySpec("conclusions", "What it brings about: a conclusion, or a mapping from those to strengths."),
    "strength": KeySpec("chance", "From -1 to 1 and not 0, or a word such as `usually`; `always` if absent."),
    "for": KeySpec("names", "The only reasoners that see the rule."),
    "source": KeySpec("text", "Where the rule comes from."),
}
UTILITY: KeyTable = {
    "when": KeySpec("text", "The outcome; always if absent."),
    "utility": KeySpec("number", "What it is worth; negative for a loss."),
}
CASE: KeyTable = {
    "name": KeySpec("text", "What the case shows."),
    "earlier": KeySpec("[earlier]", "The answers at earlier steps, or before repairs that failed."),
    "answers": KeySpec("{answer}", "By variable: a value, a mapping from values to certainties, or `unknown`."),
    "tolerance": KeySpec("number", "How far a number may be from the expected one; 0.0005 if absent."),
    "expect": KeySpec("expect", "By reasoner, the beliefs to expect or the word `problem`."),
}
EARLIER: KeyTable = {
    "answers": CASE["answers"],
    "tried": KeySpec("text", "The fault whose repair then failed. If absent, time moved on a step."),
}
EXPECT: KeyTable = {
    "extensions": KeySpec("number", "How many extensions default logic finds."),
    "next": KeySpec("text", "The variable that is asked next."),
    "bits": KeySpec("{number}", "By question, the expected fall in entropy."),
    "utilities": KeySpec("{number}", "By choice, the expected utility."),
    "vpi": KeySpec("{number}", "By question, the value of perfect information."),
}
LESSON: KeyTable = {
    "story": KeySpec("text", "The situation."),
    "predict": KeySpec("text", "What the learner is asked to predict."),
    "moral": KeySpec("text", "What to take away."),
    "watch": KeySpec("names", "The conclusions to follow."),
    "sweep": KeySpec("text", "The rule whose strength, or the variable whose prior, is first offered for change."),
    "reasoners": KeySpec("names", "Reasoners to show beside the usual ones."),
    "compare": KeySpec("names", "Questions to compare by their bits, their costs and the value of their answers."),
    "paths": KeySpec("names", "Two variables whose paths are followed, to see when they are d-separated."),
}
