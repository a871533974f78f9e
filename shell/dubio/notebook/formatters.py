"""Telling IPython how to display Dubio's objects. Nothing that draws or reasons is imported until one is displayed."""

import sys

_DISPLAYED = (
    ("dubio.model.rulebase", "RuleBase"),
    ("dubio.consultation.consultation", "Consultation"),
    ("dubio.model.document", "Document"),
)


def register_formatters() -> None:
    """Has the running IPython shell, if there is one, display bases, consultations and explanations."""
    shell = sys.modules["IPython"].get_ipython()
    if shell is not None:
        for module, name in _DISPLAYED:
            shell.display_formatter.mimebundle_formatter.for_type_by_name(module, name, _mime_bundle)


def _mime_bundle(shown: object) -> dict[str, str]:
    from dubio.notebook.displays import mime_bundle

    return mime_bundle(shown)
