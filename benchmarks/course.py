"""What students do in the Lesson and the Challenges. Each uses the controls of the page they see.

They read at their own speed, so they are spread over all the chapters and both languages.
"""

import asyncio
import random
import time
from collections.abc import Iterator
from typing import Any

from benchmarks.visitor import Visitor, visiting
from rnnviz.pages.challenges.catalogue import CHALLENGES
from rnnviz.pages.lesson.contents import CHAPTERS
from rnnviz.words import LANGUAGES

_DRAG_SECONDS = 0.1  # that a hand takes from one of a slider's stops to the next


async def open_every_chapter(port: int) -> None:
    """A server reads each chapter's models once in its life."""
    async with visiting(port, "lesson") as visitor:
        await visitor.run()
        for number in range(2, len(CHAPTERS) + 1):
            await visitor.patch(chapter=number)


async def attend(port: int, seed: int, actions: int, pace: float) -> list[float]:
    """Each change's milliseconds. Two students in three are in the Lesson."""
    rng = random.Random(seed)
    if seed % 3:
        page, act, keys = "lesson", _read, {"chapter": rng.randint(1, len(CHAPTERS))}
    else:
        page, act, keys = "challenges", _solve, {"challenge": rng.randint(1, len(CHALLENGES))}
    times = []
    await asyncio.sleep(rng.uniform(0, pace))
    async with visiting(port, page, lang=rng.choice(list(LANGUAGES)), **keys) as visitor:
        await visitor.run()
        await visitor.patch()  # a new board asks once more
        due = time.monotonic()
        for _ in range(actions):
            due += pace * rng.uniform(0.75, 1.25)
            await asyncio.sleep(due - time.monotonic())
            times += await act(visitor, rng)
            await _report_stored(visitor)
    return times


async def _read(visitor: Visitor, rng: random.Random) -> list[float]:
    page = visitor.shown
    sliders = [found for found in _having("bind", page["body"]) if found.get("type") == "range"]
    clicks = [found["set"] for found in _having("set", page["body"])]
    action = rng.choice(["turn", "guess", "slide", "select"])
    if action == "turn":
        return [await visitor.patch(chapter=page["state"]["chapter"] % len(CHAPTERS) + 1)]
    if action == "guess":
        return [await visitor.patch(**rng.choice([click for click in clicks if "guess" in click]))]
    if action == "slide" and sliders:
        return await _drag(visitor, rng.choice(sliders), rng)
    others = [
        click for click in clicks if not click.keys() & {"chapter", "guess", "lang", "present"}
    ]
    in_diagram = {"step": rng.randint(1, 4), "unit": rng.randint(1, 5)}
    return [await visitor.patch(**rng.choice([in_diagram, *others]))]


async def _drag(visitor: Visitor, slider: dict[str, Any], rng: random.Random) -> list[float]:
    """Over as many as five of its stops. Like the board, it pauses as the page asks."""
    low, stride = slider.get("min", 0), slider.get("step", 1)
    count = round((slider["max"] - low) / stride) + 1
    stops = slider.get("stops") or [round(low + n * stride, 6) for n in range(count)]
    first = rng.randrange(count)
    times = []
    for value in stops[first : first + 5]:
        times.append(await visitor.patch(True, **{slider["bind"]: value}, gesture=slider["bind"]))
        await asyncio.sleep(max(_DRAG_SECONDS, visitor.shown["pause"] / 1000))
    return times


async def _solve(visitor: Visitor, rng: random.Random) -> list[float]:
    """The weights have two decimals, so that hardly any two students share a page."""
    page = visitor.shown
    (action,) = rng.choices(["type", "select", "turn"], weights=[7, 2, 1])
    if action == "type":
        box = rng.choice(list(_having("subject", page["body"])))
        return [await visitor.patch(edit=[box["subject"], f"{rng.uniform(-1, 1):.2f}"])]
    if action == "select":
        clicks = [found["set"] for found in _having("set", page["body"])]
        return [await visitor.patch(**rng.choice([click for click in clicks if "step" in click]))]
    return [await visitor.patch(challenge=page["state"]["challenge"] % len(CHALLENGES) + 1)]


async def _report_stored(visitor: Visitor) -> None:
    """The browser says when it has stored a guess or a weight. That is a run that nobody awaits."""
    kept = next(_having("keeps", visitor.shown["body"]))["spec"]
    if kept["unsaved"]:
        await visitor.patch(stored=kept["stored"] | kept["unsaved"])


def _having(name: str, body: list[Any]) -> Iterator[dict[str, Any]]:
    """The attributes of each element that has this one."""
    for part in body:
        if not isinstance(part, str):
            _tag, attributes, children = part
            if name in attributes:
                yield attributes
            yield from _having(name, children)
