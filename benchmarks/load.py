"""A class on one server. Unless a case says otherwise, each visitor moves a slider every 2 s.

Words after the command choose cases by name, as in `python -m benchmarks.load course heavy`.
"""

import asyncio
import itertools
import random
import sys
import time
from collections.abc import Awaitable, Callable, Collection, Iterator, Sequence
from contextlib import AsyncExitStack
from functools import partial

import numpy as np
import pandas as pd
import psutil

from benchmarks.course import attend, open_every_chapter
from benchmarks.paint import words
from benchmarks.report import report
from benchmarks.visitor import visiting
from rnnviz.data.time_series import MAX_ROWS
from rnnviz.scene.settings import MAX_TOKENS
from rnnviz.sources.examples import PASSAGES
from rnnviz.topics.forecast.reading import MAX_COLUMNS
from scripts.harness import Server, is_tracker, serving, streamlit

SECONDS = 60
PACE = 2.0  # seconds between one visitor's changes
LONE_PACE = 0.2  # a lone visitor waits for nobody, so a longer pause would only take longer
ARRIVAL = 5  # seconds over which a class arrives
CROWDS = (20, 30, 40, 60, 80, 100, 125, 150, 200, 300, 400, 600)
CLASS_CASES = ("arrivals", "dragging", "training", "sixty", "heavy", "replicas")

_WRITERS = ("quatrains-lstm", "shakespeare-lstm")

_seeds = itertools.count()

# A visitor who is not timed, but loads the server. It takes the port and the time to stop.
Background = Callable[[int, float], Awaitable[None]]
# What a visitor does on Write, as patches without end.
Changes = Callable[[random.Random], Iterator[dict[str, object]]]


def random_sentence(rng: random.Random) -> str:
    """From 4 to 12 Chinese characters."""
    length = rng.randint(4, 12)
    return "".join(chr(ord("一") + rng.randrange(3000)) for _ in range(length))


async def student(port: int, until: float, arrival: float, pace: float = PACE) -> list[float]:
    """The first page's time, then each change's."""
    seed = next(_seeds)
    rng = random.Random(seed)
    text = random_sentence(rng)
    await asyncio.sleep(rng.uniform(0, arrival))
    async with visiting(port, "", seed=seed, text=text) as visitor:
        times = [await visitor.run()]
        due = time.monotonic()
        for hidden in itertools.cycle(rng.sample(range(6, 21), 15)):
            due += pace * rng.uniform(0.75, 1.25)
            if max(due, time.monotonic()) > until:
                break
            await asyncio.sleep(due - time.monotonic())
            times.append(await visitor.slide(hidden))
    return times


async def short_visit(port: int) -> list[float]:
    """As many changes as one of a class makes, and so as many that the cache knows."""
    until = time.monotonic() + SECONDS / PACE * LONE_PACE
    return (await student(port, until, 0, LONE_PACE))[1:]


async def lone_p95(port: int) -> float:
    return p95_of([await short_visit(port) for _ in range(3)])


def p95_of(visits: Sequence[Sequence[float]]) -> float:
    changes = [*itertools.chain(*visits)]
    return float(np.percentile(changes, 95)) if changes else float("inf")


async def dragger(port: int, until: float) -> list[float]:
    """Each change's time in a drag without end. Like the board, it pauses as the page asks."""
    seed = next(_seeds)
    rng = random.Random(seed)
    await asyncio.sleep(rng.uniform(0, ARRIVAL))
    async with visiting(port, "", seed=seed, text=random_sentence(rng)) as visitor:
        await visitor.run()
        times = []
        for hidden in itertools.cycle(range(6, 21)):
            if time.monotonic() > until:
                break
            if hidden == 6:  # new weights for each sweep, so that the cache is no help
                await visitor.patch(seed=next(_seeds))
            times.append(await visitor.slide(hidden, dragging=True))
            await asyncio.sleep(visitor.shown["pause"] / 1000)
    return times


async def ten_dragging(port: int, lone: float) -> None:
    """Thirty visitors, whose changes all count."""
    until = time.monotonic() + SECONDS
    draggers = asyncio.gather(*(dragger(port, until) for _ in range(10)))
    students = asyncio.gather(*(student(port, until, ARRIVAL) for _ in range(20)))
    drags, visits = await asyncio.gather(draggers, students)
    everyone = p95_of([*drags, *(times[1:] for times in visits)])
    report("p95, 30 visitors, 10 of them dragging", everyone, lone, "ms", 4)
    rate = sum(map(len, drags)) / len(drags) / (SECONDS - ARRIVAL / 2)
    print(f"Each of those drags is redrawn {rate:.1f} times a second")


async def trainer(port: int, until: float) -> None:
    """Trains the four taggers again and again."""
    async with visiting(port, "train", task="zh") as visitor:
        await visitor.run()
        while time.monotonic() < until:
            await visitor.patch(seed=next(_seeds), start=1)
            while time.monotonic() < until:
                pause = visitor.shown["poll"]  # milliseconds, while training goes on
                if not pause:
                    break
                await asyncio.sleep(pause / 1000)
                await visitor.patch()


async def heavy_visitor(port: int, until: float) -> None:
    """Moves the slider at the largest settings."""
    keys = {
        "text": words(256),
        "cell": "lstm",
        "layers": 6,
        "hidden": 64,
        "bi": 1,
        "seed": next(_seeds),
    }
    async with visiting(port, "", **keys) as visitor:
        await visitor.run()
        for hidden in range(63, 40, -1):
            if time.monotonic() < until:
                await asyncio.gather(visitor.slide(hidden), asyncio.sleep(PACE))


async def p95(
    servers: Sequence[Server], count: int, *background: Background, seconds: float = SECONDS
) -> float:
    """The 95th percentile of a change's milliseconds, for students spread over the servers."""
    until = time.monotonic() + seconds
    arrival = ARRIVAL if count > 1 else 0
    students = [student(servers[n % len(servers)].port, until, arrival) for n in range(count)]
    others = [visitor(servers[0].port, until) for visitor in background]
    times_by_student, _ = await asyncio.gather(asyncio.gather(*students), asyncio.gather(*others))
    return p95_of([times[1:] for times in times_by_student])


async def come_and_go(port: int, count: int) -> None:
    """Short visits, ten at a time."""
    for _ in range(count // 10):
        await asyncio.gather(*(student(port, time.monotonic() + 0.25, 0, 0.1) for _ in range(10)))


def megabytes(process: psutil.Process) -> float:
    return process.memory_info().rss / 1e6


async def a_class(cases: Collection[str]) -> None:
    """The chosen ones of `CLASS_CASES` share a server, whose memory is measured after them."""
    with serving() as app:
        if "arrivals" in cases:
            await sixty_arrive(app.port)
        else:
            await student(app.port, 0, 0)
        lone = await lone_p95(app.port)
        if "dragging" in cases:
            await ten_dragging(app.port, lone)
        if "training" in cases:
            await trainer(app.port, time.monotonic() + 8)
            with_training = await p95([app], 27, trainer, trainer, trainer)
            report("p95, 30 visitors, 3 of them training", with_training, lone, "ms", 3)
            await asyncio.sleep(3)
        if "sixty" in cases:
            report("p95, 60 visitors, one process", await p95([app], 60), lone, "ms", 6)
        if "heavy" in cases:
            with_heavy = await p95([app], 29, heavy_visitor)
            report("p95, 29 visitors beside one at the largest settings", with_heavy, lone, "ms", 6)
        report_memory(psutil.Process(app.process.pid))
        if "replicas" in cases:
            with serving() as second:
                await student(second.port, 0, 0)
                spread = await p95([app, second], 60)
            report("p95, 60 visitors, two replicas", spread, lone, "ms", 6)


async def sixty_arrive(port: int) -> None:
    arrivals = await asyncio.gather(*(student(port, 0, ARRIVAL) for _ in range(60)))
    slowest = max(max(times) for times in arrivals)
    print(f"60 arrivals within {ARRIVAL} s of a cold start: the slowest in {slowest:.0f} ms")


def report_memory(process: psutil.Process) -> None:
    report("The page's process", megabytes(process), 500, "MB", 1)
    if process.children():
        worker = max(process.children(), key=megabytes)
        report("The largest worker", megabytes(worker), 400, "MB", 1)
        children = [worker, *filter(is_tracker, process.children())]
        both = megabytes(process) + sum(child.memory_full_info().uss for child in children) / 1e6
        report("The page and one worker, with shared libraries counted once", both, 690, "MB", 1)


async def course() -> None:
    """Two hundred in the Lesson and the Challenges, who each act about every 10 s."""
    with serving() as app:
        await open_every_chapter(app.port)
        process = psutil.Process(app.process.pid)
        before = sum(process.cpu_times()[:2])
        crowd = await asyncio.gather(*(attend(app.port, seed, 5, 10) for seed in range(200)))
        cost = 1000 * (sum(process.cpu_times()[:2]) - before) / sum(map(len, crowd))
        size = megabytes(process)
        # One after another. They come last, so that the cache can only be in their favour.
        lone = [await attend(app.port, seed, 5, 0.05) for seed in range(200, 245)]
    report(
        "p95, 200 visitors in the Lesson and the Challenges", p95_of(crowd), p95_of(lone), "ms", 4
    )
    report("The page's process after that", size, 500, "MB", 1)
    print(f"With their arrivals, each change took {cost:.1f} ms of a core")


async def turnover() -> None:
    with serving() as app:
        process = psutil.Process(app.process.pid)
        await come_and_go(app.port, 100)
        early = megabytes(process)
        await come_and_go(app.port, 400)
        report("Memory after 500 visitors / after 100", megabytes(process), early, "MB", 1.1)


def usual_changes(rng: random.Random) -> Iterator[dict[str, object]]:
    """Another text, a pause in it, another temperature, a pause. No text is shared."""
    for model in itertools.cycle(rng.sample(_WRITERS, len(_WRITERS))):
        yield {"model": model, "seed": next(_seeds)}
        yield {"step": rng.randint(1, 10)}
        yield {"temperature": rng.randint(10, 24) / 20}
        yield {"step": rng.randint(11, 20)}


def new_texts(rng: random.Random) -> Iterator[dict[str, object]]:
    """The worst case, in which every change makes the server write."""
    for model in itertools.cycle(rng.sample(_WRITERS, len(_WRITERS))):
        yield {"model": model, "seed": next(_seeds)}


async def author(port: int, changes: Changes, arrival: float, pace: float) -> list[float]:
    """Each change's time on Write."""
    until = time.monotonic() + SECONDS / PACE * pace
    seed = next(_seeds)
    rng = random.Random(seed)
    await asyncio.sleep(rng.uniform(0, arrival))
    async with visiting(port, "write", seed=seed) as visitor:
        await visitor.run()
        times = []
        due = time.monotonic()
        for change in changes(rng):
            due += pace * rng.uniform(0.75, 1.25)
            if max(due, time.monotonic()) > until:
                break
            await asyncio.sleep(due - time.monotonic())
            times.append(await visitor.patch(**change))
    return times


async def writing() -> None:
    with serving() as app:
        process = psutil.Process(app.process.pid)
        await student(app.port, 0, 0)
        before = megabytes(process)
        for corpus in ("quatrains", "names", "shakespeare"):
            keys = {"model": f"{corpus}-lstm", "view": "networks"}
            async with visiting(app.port, "write", **keys) as visitor:
                await visitor.run()
        print(f"The nine language models add {megabytes(process) - before:.0f} MB")
        for name, changes in (("the usual changes", usual_changes), ("only new texts", new_texts)):
            lone = [await author(app.port, changes, 0, LONE_PACE) for _ in range(3)]
            authors = (author(app.port, changes, ARRIVAL, PACE) for _ in range(30))
            crowd = await asyncio.gather(*authors)
            report(f"p95, 30 visitors on Write, {name}", p95_of(crowd), p95_of(lone), "ms", 4)
        report("The page's process, with all nine loaded", megabytes(process), 500, "MB", 1)


async def gate_reader(port: int, until: float) -> None:
    """Selects steps and units in the Gates of the largest model, on the longest text."""
    rng = random.Random(next(_seeds))
    text = (PASSAGES["shakespeare"][0] * MAX_TOKENS)[:MAX_TOKENS]
    await asyncio.sleep(rng.uniform(0, ARRIVAL))
    async with visiting(port, "", model="shakespeare-lstm", view="gates", text=text) as visitor:
        await visitor.run()
        while time.monotonic() < until:
            click = visitor.patch(step=rng.randint(1, MAX_TOKENS), unit=rng.randint(1, 100))
            await asyncio.gather(click, asyncio.sleep(PACE * rng.uniform(0.75, 1.25)))


async def gates() -> None:
    """The largest charts."""
    with serving() as app:
        await student(app.port, 0, 0)
        lone = await lone_p95(app.port)
        beside = await p95([app], 1, *[gate_reader] * 30)
        report("p95, one visitor beside 30 in the largest Gates", beside, lone, "ms", 6)
        process = psutil.Process(app.process.pid)
        report("The page's process after that", megabytes(process), 500, "MB", 1)


def largest_table(seed: int) -> bytes:
    values = np.random.default_rng(seed).normal(size=(MAX_ROWS, MAX_COLUMNS)).round(3)
    hours = pd.date_range("2020", periods=MAX_ROWS, freq="h")
    return pd.DataFrame(values, hours).add_prefix("v").to_csv().encode()


async def tables() -> None:
    """Thirty visitors each give Forecast its largest table, and stay."""
    files = [largest_table(seed) for seed in range(30)]
    with serving(env={"STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION": "false"}) as app:
        await student(app.port, 0, 0)
        lone = await lone_p95(app.port)
        process = psutil.Process(app.process.pid)
        sizes, refused = [], []
        async with AsyncExitStack() as staying:

            async def give_tables(port: int) -> None:
                for file in files:
                    page = visiting(port, "train", task="forecast", data="own")
                    visitor = await staying.enter_async_context(page)
                    await visitor.run()
                    try:
                        await visitor.upload(file)
                    except RuntimeError:
                        refused.append(b"this server's memory" in visitor.data)
                    sizes.append(megabytes(process))

            giving = asyncio.create_task(give_tables(app.port))
            while_read = []
            while not giving.done():
                while_read.append(await short_visit(app.port))
            await giving
            afterwards = await lone_p95(app.port)
        assert all(refused), "a table was refused, and not for want of room"
        print(f"Of 30 tables, {len(refused)} found no room")
        report("p95, one visitor while the tables are read", p95_of(while_read), lone, "ms", 6)
        report("p95, one visitor beside those who hold them", afterwards, lone, "ms", 6)
        report("The page's process, at its largest", max(sizes), 500, "MB", 1)


async def capacity(name: str, script: str, least: int) -> None:
    """Grow the crowd until a change takes over a second."""
    with serving(streamlit(script)) as app:
        await student(app.port, 0, 0)
        results = []
        for count in CROWDS[CROWDS.index(least) :]:
            milliseconds = await p95([app], count, seconds=20)
            results.append(f"{count}: {milliseconds:.0f} ms")
            if milliseconds > 1000:
                break
        print(f"p95 by visitors, {name}: {', '.join(results)}")


# Each has a server of its own.
OTHER_CASES: dict[str, Callable[[], Awaitable[None]]] = {
    "course": course,
    "writing": writing,
    "gates": gates,
    "tables": tables,
    "turnover": turnover,
    "capacity": partial(capacity, "rnnviz", "streamlit_app.py", 80),  # the class has tried 60
    "floor": partial(capacity, "the floor app", "benchmarks/floor_app.py", 20),
}


async def main(names: list[str]) -> None:
    known = [*CLASS_CASES, *OTHER_CASES]
    chosen = set(names or known)
    if chosen.difference(known):
        raise SystemExit(f"The cases are: {', '.join(known)}")
    if chosen.intersection(CLASS_CASES):
        await a_class(chosen)
    for name, case in OTHER_CASES.items():
        if name in chosen:
            await case()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
