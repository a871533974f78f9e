"""The base `rare-diseases` on published patients whose papers HPO does not cite, with Phrank and Resnik beside it."""

import itertools
import tarfile
import time
from dataclasses import replace
from tempfile import TemporaryDirectory

import numpy as np

from dubio.formats.hpo.rare_diseases import BuildSettings, rare_disease_base
from dubio.formats.hpo.releases import installed_base, installed_files, read_cached
from dubio.formats.phenopackets import read_phenopackets
from dubio.learning.accuracy import credit
from dubio.learning.calibration import brier_scores
from dubio.learning.evaluation.calibration import bins_of_case, calibration_error
from dubio.learning.evaluation.figures import evaluation_figures
from dubio.learning.evaluation.intervals import paired_interval, wilson_interval
from dubio.learning.evaluation.replay import ReplaySettings
from dubio.learning.evaluation.running import evaluate
from dubio.learning.evaluation.sources import PatientSource
from dubio.model.variables import YES
from dubio.reasoners.probability.arrays import log
from dubio.reasoners.probability.calibration import faded, tempered
from dubio.reasoners.probability.model import ProbabilityModel
from tests.benchmarks.harness import DATA, Result, best_time
from tests.benchmarks.phenotype_peers import phrank_scores, resnik_scores

ARCHIVE = DATA / "hpo" / "phenopackets.tar.gz"
FOLDS = 5
SEEDS = range(5)
GRID = {
    "borrowed_weight": (0, 0.5, 1),
    "added_unaffected": (0.5, 2, 4),
    "halving_total": (15, 30),
    "leak_scale": (0.3, 1),
    "least_leak": (1e-4, 3e-4),
}
POWERS = [*itertools.product((0.8, 1), (0.1, 0.3), (0.35, 0.45, 0.55)), (0.4, 0.05, 0), (1, 1, 0)]  # yes, no, fading


def uncited_patients():
    with TemporaryDirectory() as folder, tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
        return read_phenopackets([f"{folder}/uncited"])


def observed(patient):
    return {name: answer for name, answer in patient.findings.items() if answer.value == YES}


def truths(source):
    """Each patient's disease, as a list that is empty if the base lacks it."""
    return [[answer.value for answer in patient.diagnosis.values()] for patient in source.patients]


def log_beliefs(kb, answer_sets):
    """The uncalibrated log probability of each disease, for each set of answers."""
    model = ProbabilityModel(replace(kb, calibration=None).view("bayes"))
    return log(np.array([model.given(answers).marginals(["disease"])["disease"] for answers in answer_sets]))


def credits(scores, source):
    """Each patient's credit for top 1, 3 and 10."""
    return np.array([credit(row.tolist(), truth) for row, truth in zip(scores, truths(source), strict=True)])


def with_interval(interval):
    return "{value:.3f} ({low:.2f} to {high:.2f})".format(**interval)


def accuracy(earned):
    top_1, _, top_10 = (with_interval(wilson_interval(hits, len(earned))._asdict()) for hits in earned.sum(0))
    return f"top 1 {top_1}, top 10 {top_10}"


def held_out_choices(merits, source, seed):
    """For each patient, the candidate with the most merit on the other folds. A disease's patients share a fold."""
    _, diseases = np.unique([packet.diagnoses[0].id for packet in source.packets], return_inverse=True)
    folds = np.random.default_rng(seed).permutation(diseases.max() + 1)[diseases] % FOLDS
    return np.array([merits[:, folds != fold].sum(1).argmax() for fold in range(FOLDS)])[folds]


def over_seeds(figures, worst):
    return f"{np.mean(figures):.3f} (worst of {len(figures)} seeds {worst(figures):.3f})"


def chosen_settings(release, source):
    began = time.process_time()
    candidates = [BuildSettings(**dict(zip(GRID, row, strict=True))) for row in itertools.product(*GRID.values())]
    answer_sets = list(map(observed, source.patients))
    earned = np.array(
        [credits(log_beliefs(rare_disease_base(*release, each), answer_sets), source) for each in candidates]
    )
    merits = earned.mean(2)
    cases = np.arange(source.size)
    top_1, _, top_10 = np.array([earned[held_out_choices(merits, source, seed), cases].mean(0) for seed in SEEDS]).T
    best = candidates[merits.sum(1).argmax()]
    remark = f"top 1 {over_seeds(top_1, min)}, top 10 {over_seeds(top_10, min)}; on all cases, {best} is best"
    yield Result(f"{len(candidates)} settings, cross-validated", time.process_time() - began, remark=remark)


def chosen_powers(source):
    """The powers are fitted by the Brier score, with every answer given."""
    began = time.process_time()
    yeses = log_beliefs(source.kb, map(observed, source.patients))
    everything = log_beliefs(source.kb, [patient.findings for patient in source.patients])
    merits, bins = [], []
    counts = np.array([[len(observed(p)), len(p.findings) - len(observed(p))] for p in source.patients]).T[..., None]
    for yes, no, fading in POWERS:
        powers = faded(yes, fading, counts[0]), faded(no, fading, counts[1])
        both = [tempered(np.zeros(yeses.shape[1]), yeses, given, *powers) for given in (yeses, everything)]
        merits.append(-brier_scores(both[1], np.array(truths(source))[:, 0]))
        bins.append([list(map(bins_of_case, np.exp(logs.max(1)), credits(logs, source)[:, 0])) for logs in both])
    merits, bins = np.array(merits), np.array(bins)
    cases = np.arange(source.size)
    held_out = [bins[held_out_choices(merits, source, seed), :, cases].sum(0) for seed in SEEDS]
    errors = np.array([list(map(calibration_error, both)) for both in held_out]).T
    remark = (
        f"calibration error {over_seeds(errors[0], max)}, and with the excluded {over_seeds(errors[1], max)}; "
        f"on all cases, {POWERS[merits.sum(1).argmax()]} is best; "
        f"uncalibrated {calibration_error(bins[-1, 0].sum(0)):.3f}"
    )
    yield Result(f"{len(POWERS)} calibrations, cross-validated", time.process_time() - began, remark=remark)


def evaluated(source, reasoners, questions=0, by_misfits=True):
    began = time.process_time()
    settings = ReplaySettings(reasoners, ("entropy",), questions, by_misfits=by_misfits)
    return evaluation_figures(evaluate(source, settings), [])["reasoners"], time.process_time() - began


def formalisms(source):
    for reasoners, by_misfits in ((("bayes", "cf", "default"), True), (("default",), False)):
        figures, seconds = evaluated(source, reasoners, by_misfits=by_misfits)
        remarks = []
        for name, own in figures.items():
            for given, key in (("observed", "after_questions"), ("with the excluded", "all_answers")):
                top_1, top_10 = with_interval(own[key]["top_1"]), with_interval(own[key]["top_10"])
                remarks.append(f"{name}, {given}: top 1 {top_1}, top 10 {top_10}")
            if own["calibration"]:
                remarks.append(f"{name}: calibration error {own['calibration']['error']:.3f}")
        work = f"{source.size} patients, default logic by {'misfits' if by_misfits else 'its words'}"
        yield Result(work, seconds, remark="; ".join(remarks))


def peers(release, source):
    """Each gets the findings that the base has rules for: first OMIM's own, and then with those from Orphanet."""
    ontology, annotations = release
    patients = [list(observed(patient)) for patient in source.patients]
    for name, weight in (("OMIM's annotations", 0), ("with Orphanet's", BuildSettings().borrowed_weight)):
        kb = rare_disease_base(*release, BuildSettings(borrowed_weight=weight))
        diseases = [[] for _ in annotations.diseases]
        for rule in kb.rules:
            diseases[min(rule.condition.values)].append(rule.conclusion.variable)
        began = time.process_time()
        own = credits(log_beliefs(kb, map(observed, source.patients)), source)
        seconds = time.process_time() - began
        scores = [phrank_scores(ontology, diseases, patients), *resnik_scores(diseases, patients)]
        remarks = [f"bayes: {accuracy(own)}"]
        for peer, their_scores in zip(("Phrank", "Resnik one way", "Resnik both ways"), scores, strict=True):
            theirs = credits(their_scores, source)
            lead = (own - theirs)[:, 0]
            difference = with_interval(paired_interval(lead.sum(), (lead**2).sum(), len(lead))._asdict())
            remarks.append(f"{peer}: {accuracy(theirs)}, behind in top 1 by {difference}")
        yield Result(f"Beside the peers, {name}", seconds, remark="; ".join(remarks))


def asking(source, seeds, blanks=("unknown", "no")):
    """Each seed takes another third of the patients, and draws the two findings that they volunteer."""
    for unrecorded, seed in itertools.product(blanks, seeds):
        volunteering = PatientSource(source.kb, source.packets[seed % 3 :: 3], 2, seed, unrecorded == "no")
        figures, seconds = evaluated(volunteering, ("bayes",), 20)
        curves = figures["bayes"]["curves"]["entropy"]
        gains = [
            f"{top} {curves[top][0]:.3f} to {curves[top][-1]:.3f}".replace("_", " ") for top in ("top_1", "top_10")
        ]
        remark = f"{', '.join(gains)}, calibration error {figures['bayes']['calibration']['error']:.3f}"
        yield Result(f"2 findings and 20 questions, unrecorded is {unrecorded}, seed {seed}", seconds, remark=remark)


def run(scale):
    if not ARCHIVE.is_file():
        return
    release = read_cached(*installed_files("rare-diseases"))
    yield Result("Loading rare-diseases from the cache", best_time(lambda: installed_base("rare-diseases")))
    source = PatientSource(rare_disease_base(*release), uncited_patients())
    yield from formalisms(source)
    yield from peers(release, source)
    yield from chosen_settings(release, source)
    yield from chosen_powers(source)
    yield from asking(source, range(3 * scale))
