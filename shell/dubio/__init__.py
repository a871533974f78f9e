"""Dubio: one rule base, several reasoners. These are all of its public names."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dubio.consultation.consultation import Consultation
    from dubio.consultation.storing import resume, save
    from dubio.formats.loading import load, loads
    from dubio.model.errors import InputError
    from dubio.model.rulebase import RuleBase
    from dubio.notebook.explanations import how, why
    from dubio.reasoners.beliefs import Scale
    from dubio.reasoners.problem import Problem
    from dubio.reasoners.protocol import Reasoner, Verdict
    from dubio.report.queries import Queries

__all__ = [
    "Consultation",
    "InputError",
    "Problem",
    "Queries",
    "Reasoner",
    "RuleBase",
    "Scale",
    "Verdict",
    "how",
    "load",
    "loads",
    "resume",
    "save",
    "why",
]

# Imported on first use, so that `dubio --help` does not wait for NumPy.
_HOMES = {
    "Consultation": "consultation.consultation",
    "InputError": "model.errors",
    "Queries": "report.queries",
    "RuleBase": "model.rulebase",
    "how": "notebook.explanations",
    "why": "notebook.explanations",
    "load": "formats.loading",
    "loads": "formats.loading",
    "resume": "consultation.storing",
    "save": "consultation.storing",
    "Problem": "reasoners.problem",
    "Reasoner": "reasoners.protocol",
    "Scale": "reasoners.beliefs",
    "Verdict": "reasoners.protocol",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'dubio' has no attribute '{name}'")
    return getattr(import_module(f"dubio.{_HOMES[name]}"), name)


# The objects that a notebook shows lie in layers that may not draw, so IPython is told of them from here.
if "IPython" in sys.modules:
    from dubio.notebook.formatters import register_formatters

    register_formatters()
