"""The format of a `.dubio` file: a consultation in names alone, followed by a copy of its rule base."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from dubio.consultation.base_copy import BaseCopy
from dubio.consultation.closure import Closure, TrueFault
from dubio.consultation.history import StageRecord, Written
from dubio.formats.files import MAX_BYTES, decode, read_bytes, refuse

FORMAT = 3  # each format only adds keys to the one before it, so all are read in the same way.
MAX_SAVED_BYTES = 4 * MAX_BYTES  # room for a copy of the largest base, however badly it packs
_HEAD_BYTES = 2**16
_START_OF_COPY = re.compile(rb',\r?\n "(rules|files|release)": ')  # no string in JSON holds a raw line break
_SHAPE = {
    "title": str,
    "source": str,
    "hypotheses": list,
    "reasoners": list,
    "options": dict,
    "answers": dict,
    "earlier": list,
    "quotes": dict,
}


@dataclass(frozen=True, slots=True)
class SavedCase:
    """All that a saved consultation holds but its copy of the rules."""

    title: str  # the base's
    source: str  # the base's bundled name or absolute path; empty if it has neither
    hypotheses: Sequence[str]  # those chosen in place of the file's
    reasoners: Sequence[str]
    options: Mapping[str, object]
    earlier: Sequence[StageRecord]  # first to last
    answers: Written  # those of the last stage
    quotes: Mapping[str, str] = field(default_factory=dict)  # by variable: the line of a log that answered it
    closure: Closure | None = None  # None while the case is open


def encode_case(case: SavedCase, copy: BaseCopy) -> bytes:
    """The file's JSON. Only the few keys before the copy of the base are encoded afresh at each answer."""
    record = {
        "format": FORMAT,
        "title": case.title,
        "source": case.source,
        "hypotheses": case.hypotheses,
        "reasoners": case.reasoners,
        "options": case.options,
        "earlier": [_encode_stage(stage) for stage in case.earlier],
        "answers": case.answers,
    }
    if case.quotes:
        record["quotes"] = case.quotes
    if case.closure:
        record["closed"] = closure_json(case.closure)
    head = json.dumps(record, ensure_ascii=False, indent=1).removesuffix("\n}")
    return b"".join([head.encode(errors="backslashreplace"), b",\n ", copy.json, b"\n}\n"])


def closure_json(closure: Closure) -> dict[str, object]:
    """A closure as a saved file and `--json` write it."""
    return {
        "faults": [fault._asdict() for fault in closure.faults],
        "new_faults": closure.new_faults,
        "note": closure.note,
        "ticket": closure.ticket,
        "time": closure.time.isoformat(timespec="seconds"),
    }


def read_case(path: Path) -> SavedCase:
    """The case in a file, or an `InputError`. The copy of the rules, which is most of the file, is left unread."""
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError as error:
        raise refuse(path, f"cannot be read: {error.strerror}") from None
    copy = _START_OF_COPY.search(head)
    # Another program may have reordered the keys. Dubio writes the format first and the copy last.
    if copy and head.removeprefix(b"{").lstrip().startswith(b'"format"'):
        return _case(_record(head[: copy.start()] + b"}", path), path)
    return _case(_record(read_bytes(path, MAX_SAVED_BYTES), path), path)


def decode_case(content: bytes, path: Path) -> tuple[SavedCase, BaseCopy]:
    """The case and the copy of the rules in the content of the file at `path`, or an `InputError`."""
    record = _record(content, path)
    case = _case(record, path)
    match record:
        case {"release": str(release)} if release:
            return case, BaseCopy(release=release)
        case {"files": dict(files)} if files and _all_text(files.values()):
            return case, BaseCopy(files=files)
        case {"rules": str(rules)}:
            return case, BaseCopy(rules)
    raise refuse(path, "is damaged: its 'rules' is missing, or is not as Dubio writes it")


def _encode_stage(stage: StageRecord) -> dict[str, object]:
    record: dict[str, object] = {"answers": stage.answers, "tried": stage.tried, "worked": stage.worked}
    if stage.quotes:
        record["quotes"] = stage.quotes
    return record


def _record(content: bytes, path: Path) -> dict[str, Any]:
    """The file's JSON, checked for its format."""
    text = decode(content, path)
    try:
        record = json.loads(text)
    except json.JSONDecodeError as error:
        raise refuse(path, f"is not a saved consultation, or is damaged at line {error.lineno}") from None
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict) or not isinstance(record.get("format"), int):
        raise refuse(path, "is not a saved consultation")
    if not 1 <= record["format"] <= FORMAT:
        raise refuse(path, f"has format {record['format']}, and this Dubio reads 1 to {FORMAT}; upgrade Dubio")
    return record


def _case(record: dict[str, Any], path: Path) -> SavedCase:
    record.setdefault("quotes", {})
    for key, kind in _SHAPE.items():
        if not isinstance(record.get(key), kind):
            raise refuse(path, f"is damaged: its '{key}' is missing, or is not as Dubio writes it")
    if not _well_formed(record):
        raise refuse(path, "is damaged: a name, an answer or an earlier stage is not as Dubio writes it")
    try:
        closure = _closure(record["closed"]) if "closed" in record else None
    except ValueError:
        raise refuse(path, "is damaged: its 'closed' is not as Dubio writes it") from None
    values: dict[str, Any] = {key: record[key] for key in _SHAPE}
    values["earlier"] = [_stage(stage) for stage in record["earlier"]]
    return SavedCase(**values, closure=closure)


def _well_formed(record: dict[str, Any]) -> bool:
    texts = [*record["hypotheses"], *record["reasoners"], *record["quotes"].values()]
    written = [record["answers"]]
    for stage in record["earlier"]:
        if isinstance(stage, dict):
            stage.setdefault("quotes", {})
        match stage:
            case {"answers": dict(answers), "tried": None | [str(), str()], "worked": bool(), "quotes": dict(quotes)}:
                written.append(answers)
                texts += quotes.values()
            case _:
                return False
    hedges = [answer for answers in written for answer in answers.values() if not isinstance(answer, str)]
    return _all_text(texts) and all(
        isinstance(hedge, dict) and all(isinstance(c, int | float) and 0 <= c <= 1 for c in hedge.values())
        for hedge in hedges
    )


def _all_text(values: Iterable[object]) -> bool:
    return all(isinstance(value, str) for value in values)


def _stage(stage: dict[str, Any]) -> StageRecord:
    tried = stage["tried"] and tuple(stage["tried"])
    return StageRecord(stage["answers"], tried, stage["worked"], stage["quotes"])


def _closure(closed: Any) -> Closure:
    """Raises ValueError unless it is as `closure_json` writes it."""
    match closed:
        case {"faults": list(faults), "new_faults": list(new), "note": str(), "ticket": str(), "time": str()}:
            time = datetime.fromisoformat(closed["time"])
            if time.tzinfo and _all_text(new):
                return Closure(time, tuple(map(_true_fault, faults)), tuple(new), closed["note"], closed["ticket"])
    raise ValueError(closed)


def _true_fault(fault: object) -> TrueFault:
    match fault:
        case {"variable": str(variable), "value": str(value), "label": str(label)}:
            return TrueFault(variable, value, label)
    raise ValueError(fault)
