"""The results of `dubio query` as JSON. Each `error` is half a 95% interval, and 0 where nothing was sampled."""

from dubio.reasoners.problem import Problem
from dubio.report.query_results import QueryResults, WeighedValue


def query_json(results: QueryResults) -> dict[str, object]:
    """A key for each kind of query that was made. An infinite number is left for the writer to make null."""
    content: dict[str, object] = {}
    if results.conditions:
        content["conditions"] = {condition: chance._asdict() for condition, chance in results.conditions.items()}
    if isinstance(results.explanation, Problem):
        content["explanation"] = {"problem": str(results.explanation)}
    elif results.explanation:
        content["explanation"] = results.explanation._asdict()
    if results.weights:
        content["weights"] = _weights(results.weights)
    if separation := results.separation:
        content["separation"] = separation._asdict() | {"paths": [path._asdict() for path in separation.paths]}
    return content


def _weights(weighed: WeighedValue) -> dict[str, object]:
    answers = {
        weight.answer: {key: number for key, number in weight._asdict().items() if key != "answer"}
        for weight in weighed.weights.weighed
    }
    return {
        "for": weighed.value,
        "probability": weighed.chance.probability,
        "error": weighed.chance.error,
        "answers": answers,
        "exact": weighed.weights.exact,
    }
