"""The page in Chromium, from local files."""

import html
import json
import random
import shutil
import subprocess

import pytest

import dubio
from dubio.consultation.dialogue import Ask, Dialogue, Give, RepairTried, TryRepair, appraise
from dubio.consultation.script import follow
from dubio.formats.rules.reader import parse
from dubio.model.answers import Answer
from dubio.model.tick_lists import tick_list_lines
from dubio.report.document import leading_rows
from dubio.report.table import full_report
from tests.publishing.pages import broken_machines, published

MARKUP = "</script><b>bold</b> <!-- $title &amp;"
ODD_VALUE = "it's $(odd) \x1b"
AWKWARD = {
    "title": MARKUP,
    "variables": {
        "fault": {"hypothesis": True, "prior": 0.4, "label": "תקלה \u202e<i>", "advice": "javascript:alert(1)"},
        "kind": {
            "ask": MARKUP,
            "help": '1. Look.\n2. Read https://example.invalid/a?b=1&c="><img src=x>',
            "values": ["__proto__", ODD_VALUE],
            "prior": {"__proto__": 0.9, ODD_VALUE: 0.1},
            "cost": 0.01,
        },
        "volts": {"ask": "How many volts?", "range": [0, 15], "step": 0.1, "unit": "V"},
    },
    "rules": [
        {"if": "fault", "causes": {"kind is not __proto__": 0.5}},
        {"if": "volts < 3", "then": "fault", "strength": 0.5},
    ],
}
SHOWN = """() => ({
  heading: document.querySelector("#prompt > :last-child").textContent,
  rows: [...document.querySelectorAll("tbody tr")].map((row) => [...row.cells].map((cell) => cell.textContent)),
  command: document.querySelector("#command pre").textContent,
})"""
REPLY = """([ticks, label]) => {
  ticks.forEach((ticked, index) => (document.querySelectorAll("#card input")[index].checked = ticked));
  [...document.querySelectorAll("#card button")].find((button) => button.textContent === label).click();
}"""
OFF_THE_PATHS = "This page cannot go on from these answers"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("there is no `chromium` on the PATH")
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page at a phone's width. The test fails if it logs an error, or asks for anything but itself."""
    faults, tabs = [], []

    def opened(text, **options):
        path = tmp_path / f"{len(tabs)}.html"
        path.write_text(text, "utf-8")
        tab = browser.new_page(viewport={"width": 340, "height": 640}, **options)
        tabs.append(tab)
        tab.set_default_timeout(15_000)
        tab.on("pageerror", faults.append)
        tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
        tab.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        tab.goto(path.as_uri())
        if options.get("java_script_enabled", True):
            tab.frames[-1].wait_for_selector("#prompt")
        return tab

    yield opened
    for tab in tabs:
        tab.close()
    assert faults == []


@pytest.fixture(scope="module")
def awkward():
    kb = parse(json.dumps(AWKWARD))
    return kb, published(kb)[1]


def resumed(kb, command):
    """The consultation that the command starts, once a real shell has read it."""
    printed = subprocess.run(["bash", "-c", f"printf '%s\\0' {command}"], capture_output=True, text=True, check=True)
    words = printed.stdout.split("\0")[:-1]
    assert words[:3] == ["dubio", "consult", "base.yaml"]
    assert set(words[3::2]) <= {"-a"}
    consultation = dubio.Consultation(kb)
    follow(consultation, words[4::2])
    return consultation


def reply_of(machine, prompt, kb, rng):
    """The machine's reply for the dialogue, and the ticks and the button that give it on the page."""
    if isinstance(prompt, TryRepair):
        worked = machine.repair(prompt.fault.variable.name)
        return RepairTried(*prompt.fault.named, worked), [], "it worked" if worked else "still broken"
    variable = prompt.variable
    lines = tick_list_lines(kb, variable.group) if variable.group else [variable]
    if rng.random() < 0.1:
        return Give({line.name: Answer() for line in lines}), [], "don’t know"
    values = {line.name: int(machine.world[line.name]) for line in lines}
    reply = Give({name: Answer.certain(value) for name, value in values.items()})
    if variable.group:
        return reply, [value == 0 for value in values.values()], "done"
    return reply, [], variable.value_title(values[variable.name])


def test_drawn_cases_meet_the_real_dialogue_and_the_command_goes_on_from_there(visit):
    kb, rng, endings = dubio.load("pods"), random.Random(1), set()
    tab, start = visit(published(kb, states=40)[1]), dubio.Consultation(kb)
    for machine in broken_machines(kb, 6, 1):
        dialogue = Dialogue(start.fork())
        real = dialogue.consultation
        while (shown := tab.evaluate(SHOWN))["heading"] != OFF_THE_PATHS:
            prompt = dialogue.prompt(appraise(real.snapshot))
            if not real.conclusion().fixed:
                rows = leading_rows(full_report(real.snapshot), 6)
                assert shown["rows"] == [[row.label, *(cell.text for cell in row.cells.values())] for row in rows]
            if not isinstance(prompt, Ask | TryRepair):
                assert shown["heading"] == real.conclusion().headline
                break
            assert shown["heading"] == (prompt.variable.ask if isinstance(prompt, Ask) else prompt.fault.repair.action)
            reply, ticks, label = reply_of(machine, prompt, kb, rng)
            dialogue.reply(reply)
            tab.evaluate(REPLY, [ticks, label])
        endings.add(shown["heading"] == OFF_THE_PATHS)
        again = resumed(kb, shown["command"])
        assert (again.answers, again.records()) == (real.answers, real.records())
        tab.evaluate("document.getElementById('restart').click()")
    assert endings == {True, False}


def test_text_stays_text_and_the_keyboard_is_enough(visit, awkward):
    kb, page = awkward
    tab = visit(page)
    assert tab.title() == tab.text_content("h1") == tab.evaluate(SHOWN)["heading"] == MARKUP
    assert tab.inner_text(".help") == AWKWARD["variables"]["kind"]["help"]
    assert tab.evaluate("[...document.links].map((link) => link.href)") == ["https://example.invalid/a?b=1&c="]

    for key in ("Tab", "Tab", "Tab", "Enter"):  # past the link, to the second choice
        tab.keyboard.press(key)
    assert tab.evaluate("document.activeElement.id") == "prompt"
    assert tab.text_content("#announcement").startswith("So far: תקלה \\u202e<i>")
    tab.keyboard.press("Tab")
    tab.keyboard.insert_text("16")
    tab.keyboard.press("Enter")
    assert tab.get_by_role("alert").text_content() == "Type a number from 0 to 15 V."
    tab.fill("#number", "2,5 v")
    tab.keyboard.press("Enter")

    assert "javascript:alert(1)" in tab.text_content("#card")
    assert tab.evaluate("document.querySelectorAll('b, i, img, a').length") == 0
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert "How many volts? → 2,5 V (0.0 to 2.9 V)" in tab.text_content("#summary pre")
    assert resumed(kb, tab.evaluate(SHOWN)["command"]).written() == {"kind": ODD_VALUE, "volts": "0.0 to 2.9"}

    tab.reload()
    tab.get_by_role("button", name="Back").press("Enter")
    assert tab.evaluate(SHOWN)["heading"] == "How many volts?"


def test_it_works_in_a_sandboxed_frame_and_says_what_it_needs_without_scripts(visit, awkward):
    wiki = f'<meta charset="utf-8"><iframe sandbox="allow-scripts" srcdoc="{html.escape(awkward[1])}"></iframe>'
    frame = visit(wiki).frames[1]
    frame.get_by_role("button", name="don’t know").press("Enter")
    frame.get_by_role("button", name="don’t know").press("Enter")
    frame.get_by_role("button", name="Copy the summary").press("Enter")
    assert frame.text_content("#summary [role=status]") == "Copied."
    assert not frame.is_visible("#needs-scripts")

    bare = visit(awkward[1], java_script_enabled=False)
    assert "needs JavaScript" in bare.inner_text("body")
    assert not bare.is_visible("main")


def test_a_doubtful_answer_can_be_kept_or_corrected_and_an_impossible_one_changed(visit):
    kb = parse("""
variables:
  flu: {hypothesis: true, prior: 0.9}
  fever: {ask: "Fever?", prior: 0.3, cost: 0.001}
  swab: {ask: "Swab?", values: [positive, negative, purple], prior: {positive: 0.0001, negative: 0.9999, purple: 0}}
rules: [{if: flu, causes: {fever: 0.98, swab is positive: 0.9}}]
""")
    tab = visit(published(kb)[1])

    def press(*labels):
        for label in labels:
            tab.evaluate(REPLY, [[], label])

    press("no", "purple")
    assert tab.evaluate(SHOWN)["heading"] == "These answers cannot all be right"
    press("Change “Swab? purple”", "positive")
    assert "“fever: no” does not fit" in tab.text_content("#card")
    press("Check that answer again", "no")
    assert "does not fit" not in tab.text_content("#card")
    tab.get_by_role("button", name="Back").press("Enter")
    press("Check that answer again", "yes")
    corrected = resumed(kb, tab.evaluate(SHOWN)["command"])
    assert corrected.written() == {"fever": "yes", "swab": "positive"}
    assert tab.evaluate(SHOWN)["heading"] == corrected.conclusion().headline
