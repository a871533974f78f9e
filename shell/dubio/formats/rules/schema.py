"""What helps an author begin: a JSON Schema for editors' completion, and a file to start from."""

from importlib import resources
from typing import Any

from dubio.formats.rules import keys
from dubio.formats.rules.fields import FLAGS
from dubio.model.chance_words import NUMBERS, SCALE

JsonSchema = dict[str, Any]
_DIGIT = r"[0-9\u0660-\uffff]"  # of any script, since an editor's \d knows only 0 to 9
_NUMERAL = rf"^\s*[+−-]?({_DIGIT}+[.,]?{_DIGIT}*|[.,]{_DIGIT}+)([eE][+-]?{_DIGIT}+)?\s*%?$"


def starter() -> str:
    """The text of the commented rule file that `dubio new` writes."""
    return resources.files(__package__).joinpath("starter.yaml").read_text(encoding="utf-8")


def json_schema() -> JsonSchema:
    """The JSON Schema of rule files, made from the tables in `keys`."""
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Dubio rule file",
        "type": "object",
        "properties": _properties(keys.FILE),
        "additionalProperties": False,
        "definitions": _definitions(),
    }


def _definitions() -> dict[str, JsonSchema]:
    """The shapes that a `KeySpec` may name."""
    return {
        # An editor types `no`, `null`, `010` and dates as YAML would, where Dubio reads text. So any scalar must pass.
        "text": {"not": {"type": ["array", "object"]}},
        "number": {"type": ["number", "string"], "pattern": _NUMERAL},
        "flag": {"anyOf": [{"type": "boolean"}, _in_any_case(*FLAGS)]},
        "names": _any_of("text", "[text]"),
        "values": _any_of("text", "[text]", "{text}"),
        "advice": _any_of("text", "{text}"),
        "phrases": _any_of("text", "[phrases]", "{phrases}"),
        "chance": {"anyOf": [_shape("number"), _chance_word()]},
        "distribution": _any_of("chance", "{chance}"),
        "conclusions": _any_of("text", "{chance}"),
        "answer": _any_of("text", "[text]", "{chance}"),
        "calibration": _any_of("number", "{number}"),  # an editor may read the keys `yes` and `no` as booleans
        "repairs": _any_of("repair", "{repair}"),
        "repair": _object(keys.REPAIR, required="action"),
        "variable": _object(keys.VARIABLE),
        "row": _object(keys.ROW, required="p"),
        "rule": _object(keys.RULE) | {"oneOf": [{"required": ["then"]}, {"required": ["causes"]}]},
        "utility": _object(keys.UTILITY, required="utility"),
        "case": _object(keys.CASE),
        "earlier": _object(keys.EARLIER),
        "lesson": _object(keys.LESSON),
        "expect": _expect(),
    }


def _expect() -> JsonSchema:
    """A case's `expect`, in which any other key names a reasoner. The built-in ones are listed for completion."""
    beliefs = {"type": "object", "additionalProperties": _any_of("text", "[chance]")}
    reasoner = {
        "anyOf": [beliefs, _in_any_case("problem") | {"examples": ["problem"]}],
        "description": "This reasoner's beliefs, by conclusion.",
    }
    return {
        "type": ["object", "null"],
        "properties": dict.fromkeys(keys.REASONERS, reasoner) | _properties(keys.EXPECT),
        "additionalProperties": _or_null(reasoner),
    }


def _object(table: keys.KeyTable, required: str | None = None) -> JsonSchema:
    """A mapping that may have the table's keys and no others.

    Inside braces an editor cuts `married(ann, bob)` at the comma, and takes `bob)` for a key. Such a mapping is let be.
    """
    schema: JsonSchema = {
        "type": ["object", "null"],
        "properties": _properties(table),
        "if": {"propertyNames": {"not": {"type": "string", "pattern": r"\)"}}},
        "then": {"properties": {name: {} for name in table}, "additionalProperties": False},
    }
    if required:
        schema["required"] = [required]
    return schema


def _properties(table: keys.KeyTable) -> dict[str, JsonSchema]:
    return {name: {"description": key.description, "allOf": [_shape(key.shape)]} for name, key in table.items()}


def _in_any_case(*words: str) -> JsonSchema:
    """One of these words. An editor's patterns have no flag for letter case."""
    return {"type": "string", "pattern": rf"^\s*({'|'.join(map(_any_case_pattern, words))})\s*$"}


def _chance_word() -> JsonSchema:
    """A word of the scale, perhaps after a minus. An editor offers the examples for completion."""
    words = ("[ _-]+".join(map(_any_case_pattern, word.split())) for word in NUMBERS)
    return {"type": "string", "pattern": rf"^[\s−-]*({'|'.join(words)})\.?\s*$", "examples": list(SCALE)}


def _any_case_pattern(word: str) -> str:
    return "".join(f"[{letter}{letter.upper()}]" for letter in word)


def _or_null(schema: JsonSchema) -> JsonSchema:
    """A mapping's value, which an editor finds blank where it has cut a key at a comma."""
    return {"anyOf": [schema, {"type": "null"}]}


def _shape(shape: str) -> JsonSchema:
    """The schema for `x`, a definition's name; for `[x]`, a list of those; or for `{x}`, a mapping to them."""
    if shape.startswith("["):
        return {"type": ["array", "null"], "items": _shape(shape[1:-1])}
    if shape.startswith("{"):
        return {"type": ["object", "null"], "additionalProperties": _or_null(_shape(shape[1:-1]))}
    return {"$ref": f"#/definitions/{shape}"}


def _any_of(*shapes: str) -> JsonSchema:
    return {"anyOf": [_shape(shape) for shape in shapes]}
