import asyncio
import threading

from textual import events

from dubio.lessons.lesson import Study, open_lesson
from dubio.lessons.pages import remarks
from dubio.tui.lessons.tour import Tour


def lines(app):
    return [strip.text for strip in app.screen._compositor.render_strips()]


async def shown(pilot, *texts):
    """Waits until the screen holds all the texts."""
    for _ in range(400):
        screen = "\n".join(lines(pilot.app))
        if all(text in screen for text in texts):
            return screen
        await asyncio.sleep(0.02)
    raise AssertionError(f"{texts} not in\n{screen}")


async def click(pilot, line, text, shift=0):
    await shown(pilot, line, text)
    y, row = next((y, row) for y, row in enumerate(lines(pilot.app)) if line in row)
    await pilot.click(offset=(row.index(text) + shift, y))


def take(names, script, start=0):
    async def run():
        async with Tour([open_lesson(name) for name in names], start).run_test(
            size=(80, 24), notifications=True
        ) as pilot:
            await script(pilot)

    asyncio.run(run())


def test_a_lesson_by_keyboard(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    async def script(pilot):
        await pilot.press("enter", "9", "0")
        assert "16%" not in await shown(pilot, "How likely is cancer?", "90%")
        await pilot.press("space")
        assert "16%" not in await shown(pilot, "Next: Is the screen positive?")
        await pilot.press("space")
        await shown(pilot, "You guessed 90% for 'Cancer'. Probability: 16%.", "+0.95", "≠")
        await pilot.press("space")
        await shown(pilot, "1 × 0.95 = 0.95")
        await pilot.press("space", "right")
        await shown(pilot, "28%", "┊ prior of cancer 0.02")  # 0.019 / (0.019 + 0.049)
        await pilot.press("7", "enter")
        await shown(pilot, "between 0 and 1")
        pilot.app.clear_notifications()
        await pilot.press(*"50%", "enter", "home", "x")
        await shown(pilot, "95%", "+0.90", "off *")  # the derived CF: (0.95 - 0.5) / 0.5
        await pilot.press("o", "enter")
        await shown(pilot, "Wrote", "Hypothesis")
        await pilot.press("space")
        await shown(pilot, "base rate baked")
        await pilot.press("space")
        await shown(pilot, "2 of 2", "[Predict]")
        await pilot.press("escape")
        await shown(pilot, "Base rates ✓")

    take(["base-rates", "nixon"], script, start=None)
    [slides] = tmp_path.glob("04-base-rates*.md")
    assert "strength of accuracy from 0.95 to off" in slides.read_text("utf-8")


def test_keys_in_a_burst_reach_the_export_prompt(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    async def script(pilot):
        await shown(pilot, "[Predict]")
        for key, character in [("o", "o"), ("n", "n"), ("enter", None)]:
            pilot.app.post_message(events.Key(key, character))
        await shown(pilot, "Wrote", "[Predict]")

    take(["nixon"], script)
    assert {path.name for path in tmp_path.iterdir()} == {"n.md", "n-figures"}


def test_a_crowded_lesson_shows_its_first_remark_whole_under_the_plots():
    names = ["exclusive", "where-cfs-are-right", "zadeh"]

    async def script(pilot):
        for study in map(open_lesson, names):
            await pilot.press("c")
            words = next(remarks(study, study.steps[-1])).text.split()
            assert " ".join(words) in " ".join((await shown(pilot, "┬", words[-1], study.title)).split())
            await pilot.press("m", "space")

    take(names, script)


def test_a_lesson_by_mouse_with_no_reasoning_on_the_screens_thread(monkeypatch):
    threads, report = set(), Study._report
    monkeypatch.setattr(Study, "_report", lambda *args: threads.add(threading.current_thread()) or report(*args))

    async def script(pilot):
        await click(pilot, "Your guess for 'Pacifist'", "·", 10)
        await shown(pilot, "50%")
        await click(pilot, "Arithmetic", "Arithmetic")
        await shown(pilot, "AB ✗", "a nogood")
        await click(pilot, "Change", "Change")
        await click(pilot, "republicans", "█", 8)
        await shown(pilot, "strength of republicans", " 0.00", "0.8 *")
        await click(pilot, "z reset", "reset")
        await shown(pilot, "+0.33")

    take(["nixon"], script)
    assert threads and threading.main_thread() not in threads
