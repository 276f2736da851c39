"""Every key and value of every page has a real link in tests/formats, which is never edited.

A file `v1-pages*.json` has links with some of the `numbers` or the `text` that their pages show.
A link may come with a file that was `uploaded`, and `trains` stands for a click on Train.
"""

import json
import re
from collections import defaultdict
from urllib.parse import parse_qsl

import numpy as np
import pytest

from rnnviz.app import PAGES
from rnnviz.scene.settings import TAPS
from rnnviz.sources import upload
from rnnviz.topics.tasks import TASKS
from rnnviz.training.pool import POOL
from rnnviz.ui.markup import flatten
from rnnviz.ui.visit import Host, Visit
from tests.helpers import ROOT, charts, elements, text_of
from tests.runs import run_at_once

FORMATS = ROOT / "tests" / "formats"
FILES = [json.loads(path.read_text("utf-8")) for path in sorted(FORMATS.glob("v1-pages*.json"))]
SAMPLES = [sample for file in FILES for sample in file["links"]]
# These files have tests of their own, beside their pages'.
OTHER_FILES = {
    "": ["v1", "v1-force"],
    "lesson": ["v1-lesson", "v1-lesson-second-half"],
    "write": ["v1-write"],
    "challenges": ["v1-challenges"],
}
PAGE_AT = {page.path: page for page in PAGES}
LAST_DIGIT = 1.5e-4  # of a printed number, which another processor may round the other way


def path_and_keys(link):
    path, _, query = link.removeprefix("/").partition("?")
    return path, dict(parse_qsl(query))


def opened(sample):
    path, keys = path_and_keys(sample["link"])
    page, visit = PAGE_AT[path], Visit(host=Host(locale="en", keys=keys))
    if name := sample.get("uploaded"):
        upload.take_file(visit, name, (FORMATS / name).read_bytes())
    if sample.get("trains"):
        page.draw(visit)
        visit.change({"start": 1})
    return visit, page.draw(visit).body


def texts(content):
    for part in flatten(content):
        yield from [part] if isinstance(part, str) else texts(part.children)


def shown_numbers(body):
    """The fractions in its text and its boxes, and the values in its charts."""
    boxes = [str(box.attributes.get("value")) for box in elements(body, "input")]
    text = " ".join([*texts(body), *boxes]).replace("−", "-")
    found = [float(number) for number in re.findall(r"-?\d+\.\d+(?:e[+-]?\d+)?", text)]
    for chart in charts(body).values():
        for series in chart["data"]:
            values = series.get("customdata" if "z" in series else "y")
            if isinstance(values, np.ndarray) and values.dtype.kind == "f":
                found += values.ravel().tolist()
    return np.array(found)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample["link"])
def test_a_released_link_shows_its_numbers(sample, monkeypatch):
    monkeypatch.setattr(POOL, "warm", lambda: None)
    monkeypatch.setattr(POOL, "submit", run_at_once)
    visit, body = opened(sample)
    assert not visit.faults
    _, keys = path_and_keys(sample["link"])
    assert keys.keys() <= {"v", *dict(visit.link)}
    assert visit.link.changed(keys) == (visit.link, [])  # it holds them all
    shown = shown_numbers(body)
    for number in sample["numbers"]:
        assert np.isclose(shown, number, rtol=LAST_DIGIT, atol=LAST_DIGIT).any(), number
    assert sample.get("text", "") in text_of(body)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_key_has_a_frozen_default(page):
    frozen = {}
    for file in FILES:
        frozen |= file["defaults"].get(page.path, {})
    assert frozen == dict(page.link())


def sampled_values(page):
    links = [path_and_keys(sample["link"]) for sample in SAMPLES]
    pairs = [pair for path, keys in links if path == page.path for pair in keys.items()]
    for name in OTHER_FILES.get(page.path, []):
        for query in re.findall(r'"(v=1[^"]*)"', (FORMATS / f"{name}.json").read_text("utf-8")):
            pairs += parse_qsl(query)
    values = defaultdict(set)
    for key, value in pairs:
        values[key].add(value)
    return values


def choices(link, key):
    if key == "task":
        return set(TASKS)
    if key == "data":
        return {name for task in TASKS.values() if task.has_choice for name in task.data_names}
    if key in ("chapter", "challenge"):
        first, last = link.bounds(key)
        return {str(number) for number in range(first, last + 1)}
    names = {value for value in link.options(key) if isinstance(value, str)}
    return names - set(TAPS[2:])  # the first two stand for all


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_key_and_choice_has_a_sample(page):
    sampled = sampled_values(page)
    assert [key for key in page.link.model_fields if key not in sampled] == []
    for key, default in page.link():
        assert choices(page.link, key) - sampled[key] - {str(default)} == set(), key
