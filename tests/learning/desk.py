"""A small troubleshooting base, and consultations that are saved and closed with it."""

from dataclasses import replace
from datetime import timedelta

from dubio.consultation.consultation import Consultation
from dubio.consultation.saving import ConsultationFile
from dubio.formats.rules.reader import parse

TEXT = """\
# The lamp on the desk.
title: Lamp
broken: not lit
given: {lit: no}
variables:
  bulb: {hypothesis: true, prior: 0.05, label: Blown bulb, repair: {action: Fit a bulb, cost: 2}}  # a guess
  fuse: {hypothesis: true, prior: 0.01, repair: {action: Fit a fuse, cost: 3}}
  cord: {hypothesis: true, prior: 0.01, repair: {action: Fit a cord, cost: 9}}
  lit: {prior: 0.999, ask: "Lit?"}
  rattles: {prior: 0.02, ask: "Does the bulb rattle?"}
  radio: {prior: 0.98, ask: "Does the radio work?"}
  frayed: {prior: 0.02, ask: "Is the cord frayed?"}
rules:
  - {if: bulb, causes: {not lit: 1, rattles: 0.5}}
  - {if: fuse, causes: {not lit: 1, not radio: 0.9}}
  - {if: cord, causes: {not lit: 0.8, frayed: usually}}
"""
LAMP = parse(TEXT)


def consulted(kb=LAMP, **answers):
    consultation = Consultation(kb, ["bayes"])
    for name, answer in answers.items():
        consultation.answer(name, answer)
    return consultation


def save(path, consultation, faults=None, new=(), hours_later=0, **remarks):
    """Saves the consultation, closed unless `faults` is None."""
    if faults is not None:
        closure = consultation.close(faults, new, **remarks)
        consultation.closure = replace(closure, time=closure.time + timedelta(hours=hours_later))
    ConsultationFile(consultation, "lamp.yaml", path=path).save()
