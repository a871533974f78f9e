"""Default logic's explanations in words: of one belief, of the extensions, and of the lattice of environments.

Users read "part" where the code says subtheory.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain, islice

from dubio.model.conditions import Literal
from dubio.model.document import Block, Heading, Item, Outline, Paragraph, capped
from dubio.reasoners.default.acceptance import Acceptance
from dubio.reasoners.default.account import SubtheoryAccount
from dubio.reasoners.default.atms import lattice
from dubio.reasoners.default.atms.atms import Environment
from dubio.reasoners.default.bitsets import positions
from dubio.reasoners.default.clauses import Lit
from dubio.reasoners.default.components import TheoryComponent
from dubio.reasoners.default.conflicts import FactProver
from dubio.reasoners.default.explain_fixed_points import fixed_point_blocks
from dubio.reasoners.default.incremental import IncrementalBeliefs
from dubio.reasoners.default.solvers.protocol import ListedExtension, OutOfBudget
from dubio.reasoners.default.tally.component import MOST_HEDGES, is_abandoned, tally_of
from dubio.reasoners.default.tally.explain import extension_items, finding_blocks, value_blocks
from dubio.reasoners.default.tally.extensions import Tally
from dubio.reasoners.default.translate import OriginKind
from dubio.reasoners.default.wording import origin_item, premises_outline, short_name, statement, values_text
from dubio.support.wording import listing, plural

MOST_SUBTHEORIES = 8
MOST_EXTENSIONS = 8  # of one subtheory
MOST_ASSUMPTIONS_NAMED = 6  # of those that one extension keeps
MOST_LINES = 11  # of any other list, with the line that counts the rest
MOST_RULES_EXAMINED = 200  # for why they do not apply
_MEANINGS = {
    Acceptance.SCEPTICAL: "holds in all extensions. That is not certainty: it follows by default, strengths and leaks "
    "were not weighed, and a further answer can take it back.",
    Acceptance.CREDULOUS: "holds in some extensions and not in others. Default logic does not choose between them, and "
    "did not weigh strengths or leaks.",
    Acceptance.REJECTED: "holds in no extension: the rules give no reason to believe it, or only one that is defeated. "
    "That alone does not make it false.",
    Acceptance.UNDECIDED: "is undecided: the search ran out of its budget before it could tell in which extensions it "
    "holds.",
}
_TALLIED_MEANINGS = {
    Acceptance.SCEPTICAL: "holds in all extensions. Assumptions were counted, and strengths and leaks not weighed.",
    Acceptance.CREDULOUS: _MEANINGS[Acceptance.CREDULOUS],
    Acceptance.REJECTED: "holds in no extension.",
    Acceptance.UNDECIDED: _MEANINGS[Acceptance.UNDECIDED],
}
_ABANDONED = Paragraph(
    f"This is undecided. With so many values, default logic can weigh {MOST_HEDGES} hedged answers at most: make some "
    "of them certain, or take them back."
)
_OTHERS_COUNT = "the beliefs take account of the other extensions too."


def explain_belief(component: TheoryComponent, literal: Literal, acceptance: Acceptance) -> list[Block]:
    """Why a literal is accepted as it is: by a proof from the facts, or else by the extensions, label and nogoods."""
    if is_abandoned(component):
        return [_ABANDONED]
    if tally := tally_of(component):
        return _tallied_belief(component, tally, literal, acceptance)
    if by_facts := _settled_by_facts(component, literal):
        return by_facts
    translation = component.translation
    name = literal.variable
    lit = translation.lit(literal)
    opening = f"'{literal}' {_MEANINGS[acceptance]}"
    if acceptance is Acceptance.REJECTED and component.acceptance(translation.negation(lit)) is Acceptance.SCEPTICAL:
        opening = f"'{literal}' holds in no extension, and '{literal.negate()}' {_MEANINGS[Acceptance.SCEPTICAL]}"
    blocks: list[Block] = [Paragraph(opening)]
    if translation.kb.variables[name].table:
        blocks.append(Paragraph(f"Default logic reads only rules, so it ignores the table for {name}."))
    if unapplied := _unapplied_defaults(component, name):
        blocks += [Heading("Defaults that do not apply"), Outline(capped(unapplied, MOST_LINES))]
    account = SubtheoryAccount.of(component, name)
    if account.origins:
        blocks += [Heading("Extensions"), *_extensions(account, {name, *translation.kb.hypotheses})]
        blocks += fixed_point_blocks(account.kb, account.mapped)
        blocks += _label(account, lit) + _nogoods(account)
    return blocks


def explain_extensions(beliefs: IncrementalBeliefs, variables: Sequence[str]) -> list[Block]:
    """How many extensions there are, and those of each subtheory that has several or bears on these variables."""
    wanted = set(variables)
    components = beliefs.contested_components()
    for name in variables:
        components.setdefault(beliefs.component(name), set())
    parts = (part for component, contested in components.items() for part in _parts(component, contested, wanted))
    blocks = list(chain.from_iterable(islice(parts, MOST_SUBTHEORIES)))
    if next(parts, None):
        blocks.append(Paragraph(f"Only {plural(MOST_SUBTHEORIES, 'part')} are shown."))
    return [Paragraph(_count_text(beliefs.extension_count(), any_shown=bool(blocks))), *blocks]


def explain_lattice(component: TheoryComponent, name: str) -> list[Block]:
    """The lattice of environments of a variable's subtheory, after a key to its letters."""
    if is_abandoned(component):
        return [_ABANDONED]
    if tally := tally_of(component):
        fault = tally.links.fault
        return [Paragraph(f"{fault.title} has {len(fault.values):,} values, which are too many for a lattice.")]
    account = SubtheoryAccount.of(component, name)
    size = len(account.origins)
    if not size:
        return [Paragraph("No assumption or default is in play here, so the only environment is the empty one.")]
    if size > lattice.MOST_DRAWN:
        return [Paragraph(f"{size:,} assumptions and defaults are in play; a lattice shows {lattice.MOST_DRAWN}.")]
    key = [origin_item(account.kb, origin, f"{lattice.LETTERS[n]} = ") for n, origin in enumerate(account.origins)]
    extensions = [account.environment(extension) for extension in account.listed.extensions]
    return [Outline(key), lattice.draw(size, account.nogoods, extensions)]


def _tallied_belief(component: TheoryComponent, tally: Tally, literal: Literal, acceptance: Acceptance) -> list[Block]:
    """The account of one value. Labels and nogoods over so many values would tell less than its misfits do."""
    name = literal.variable
    (value,) = literal.values
    answers = [origin for _, origin in component.answers()]
    subject = component.translation.kb.label(name, value)
    reasons = value_blocks(tally, value) if name == tally.links.fault.name else finding_blocks(tally, name, answers)
    opening = Paragraph(f"'{subject}' {_TALLIED_MEANINGS[acceptance]}")
    return [opening, *reasons, Heading("Extensions"), *_tallied_extensions(tally)]


def _tallied_extensions(tally: Tally) -> list[Block]:
    items = extension_items(tally, MOST_EXTENSIONS)
    if len(items) == tally.count:
        return [Outline(items)]
    return [Outline(items), Paragraph(f"{len(items)} of {tally.count:,} are shown; {_OTHERS_COUNT}")]


def _settled_by_facts(component: TheoryComponent, literal: Literal) -> list[Block]:
    """The facts that prove the literal or its negation. Empty if the facts alone leave it open."""
    translation = component.translation
    name = literal.variable
    if len(translation.kb.variables[name].values) == 1:
        return [Paragraph(f"'{literal}' holds in all extensions, since {name} has no other value.")]
    prover = FactProver(component.theory([name]), component.certain_answers())
    lit = translation.lit(literal)
    claims = {
        lit: "holds in all extensions. It needs no assumption or default, so its label is the empty set.",
        translation.negation(lit): "holds in no extension: the facts deny it.",
    }
    with suppress(OutOfBudget):
        for claim, meaning in claims.items():
            if proof := prover.proof(claim):
                opening = Paragraph(f"'{literal}' {meaning} That is as sure as these facts are:")
                return [opening, Outline(premises_outline(translation.kb, proof.answers, proof.rules))]
    return []


def _unapplied_defaults(component: TheoryComponent, name: str) -> list[Item]:
    """The `then` rules for a variable that fail in every extension for the same reason, the blocked ones first."""
    kb = component.translation.kb
    defaults = [(default, origin) for default, origin in component.translation.theory([name]).defaults if origin.rule]
    defaults = defaults[:MOST_RULES_EXAMINED]
    conditions = [clause for default, _ in defaults for clause in default.conditions]
    acceptances = component.acceptances(conditions, [name])
    items = []
    for default, origin in defaults:
        if any(acceptances[clause] is Acceptance.REJECTED for clause in default.prerequisite):
            items.append(origin_item(kb, origin, "its `if` is not believed: "))
            continue
        holding = [all(acceptances[clause] is Acceptance.SCEPTICAL for clause in each) for each in default.exceptions]
        overrides = origin.rule.exceptions.overridden_by if origin.rule else ()
        last = holding[len(holding) - len(overrides) :]
        if labels := [override.label for override, holds in zip(overrides, last, strict=True) if holds]:
            items.insert(0, origin_item(kb, origin, f"overridden by {listing(labels, most=4)}: "))
        elif any(holding):
            items.insert(0, origin_item(kb, origin, "blocked by what is believed: "))
    return items


def _parts(component: TheoryComponent, contested: set[int], wanted: Collection[str]) -> Iterator[list[Block]]:
    """A heading and the extensions for each of a component's subtheories that is worth showing."""
    if is_abandoned(component):
        yield [_ABANDONED]
    elif tally := tally_of(component):
        yield [Heading(f"The part with {tally.links.fault.name}"), *_tallied_extensions(tally)]
    else:
        for account in _worth_showing(component, contested, wanted):
            title = listing(sorted(account.variables, key=lambda name: name not in wanted), most=4)
            yield [Heading(f"The part with {title}"), *_extensions(account, wanted)]


def _worth_showing(
    component: TheoryComponent, contested: set[int], wanted: Collection[str]
) -> Iterator[SubtheoryAccount]:
    """The subtheories with a contested variable, then those that do more to a wanted one than presume it normal."""
    theory = component.simplified(apply_defaults=False)
    for mapped in sorted(theory.subtheories, key=lambda mapped: contested.isdisjoint(mapped.numbers)):
        account = SubtheoryAccount(component.translation, theory, mapped)
        is_contested = not contested.isdisjoint(mapped.numbers)
        origins = mapped.assumption_origins + mapped.default_origins
        only_presumes = all(origin.kind is OriginKind.NORMAL for origin in origins)
        if is_contested or (not only_presumes and any(name in wanted for name in account.variables)):
            yield account


def _count_text(count: int | None, any_shown: bool) -> str:
    if count == 1 and any_shown:
        return "There is one extension."
    if count == 1:
        return "There is one extension: the facts, with nothing abnormal added."
    if count is None:
        total = "The extensions are too many to count"
    elif count < 10**15:
        total = f"There are {count:,} extensions"
    else:
        total = f"There are about {Decimal(count):.1e} extensions"  # a float could overflow
    return f"{total}. Each takes one choice from every independent part."


def _extensions(account: SubtheoryAccount, wanted: Collection[str]) -> list[Block]:
    """The first few extensions, each headed by what it believes of the wanted variables, or of all if it has none."""
    extensions, complete = account.listed
    names = [name for name in account.variables if name in wanted] or list(account.variables)
    items = [
        Item(f"{number}. {_headline(account, extension, names)}", _choices(account, extension))
        for number, extension in enumerate(extensions[:MOST_EXTENSIONS], 1)
    ]
    blocks: list[Block] = [Outline(items)]
    if not complete or len(extensions) > MOST_EXTENSIONS:
        shown = f"{len(items)} of {len(extensions)} are shown" if complete else "The list is cut short"
        blocks.append(Paragraph(f"{shown}; {_OTHERS_COUNT}"))
    return blocks


def _headline(account: SubtheoryAccount, extension: ListedExtension, names: Sequence[str]) -> str:
    """What an extension believes of these variables, beyond what it merely takes as normal."""
    narrowed = account.narrowed_values(extension, names)
    if not narrowed:
        return f"nothing about {listing(names)}"
    normal = _taken_as_normal(account, extension)
    beliefs = (values_text(account.kb, name, values) for name, values in narrowed.items())
    return listing((belief for belief in beliefs if belief not in normal), most=10) or "nothing abnormal"


def _choices(account: SubtheoryAccount, extension: ListedExtension) -> list[Item]:
    """The defaults that an extension applies, and the assumptions that it gives up and keeps."""
    kb = account.kb
    assumptions = account.mapped.assumption_origins
    applied = [account.mapped.default_origins[number] for number in sorted(extension.applied)]
    rules = [origin_item(kb, origin, "applies ") for origin in applied if origin.kind is OriginKind.RULE]
    dropped = [origin_item(kb, assumptions[number], "gives up ") for number in sorted(extension.dropped)]
    lines = capped(rules, MOST_LINES) + capped(dropped, MOST_LINES)
    kept = [origin for number, origin in enumerate(assumptions) if number not in extension.dropped]
    if len(kept) > MOST_ASSUMPTIONS_NAMED:
        lines.append(Item(f"keeps {'the other' if dropped else 'all'} {len(kept):,} assumptions"))
    elif kept:
        lines.append(Item(f"assumes: {listing(short_name(kb, origin) for origin in kept)}"))
    if normal := _taken_as_normal(account, extension):
        lines.append(Item(f"takes as normal: {listing(normal)}"))
    return lines


def _taken_as_normal(account: SubtheoryAccount, extension: ListedExtension) -> Collection[str]:
    applied = (account.mapped.default_origins[number] for number in sorted(extension.applied))
    return dict.fromkeys(statement(account.kb, origin) for origin in applied if origin.kind is OriginKind.NORMAL)


def _label(account: SubtheoryAccount, lit: Lit) -> list[Block]:
    label = account.label(lit)
    if not label:
        return [Heading("Label"), Paragraph("No consistent set of assumptions and defaults was found that gives it.")]
    opening = Paragraph("It follows from the facts with any one of these sets:")
    return [Heading("Label"), opening, _environments(account, label)]


def _nogoods(account: SubtheoryAccount) -> list[Block]:
    blocks: list[Block] = []
    if nogoods := account.nogoods:
        opening = Paragraph("Given the facts, none of these sets can hold as a whole:")
        blocks += [Heading("Nogoods"), opening, _environments(account, nogoods)]
    if not account.labels_complete:
        caveat = "The ATMS stopped at its cap: sets are missing, and those shown may not be minimal or consistent."
        blocks.append(Paragraph(f"{caveat} The beliefs do not rest on them."))
    return blocks


def _environments(account: SubtheoryAccount, environments: Sequence[Environment]) -> Outline:
    """A line for each environment, the smallest first, which points to its first rule."""
    items = []
    for environment in sorted(environments, key=lambda each: (each.bit_count(), each)):
        members = [account.origins[number] for number in positions(environment)]
        text = listing((short_name(account.kb, origin) for origin in members), most=8) or "nothing more"
        location = next((origin.rule.location for origin in members if origin.rule), None)
        items.append(Item("{" + text + "}", location=location))
    return Outline(capped(items, MOST_LINES))
