"""Every kind of model and recording has a real file in tests/formats, which is never edited."""

import json
from typing import get_args

import pytest
import torch

import rnnviz
from rnnviz.core.cells import CELL_NAMES
from rnnviz.core.heads import Head, Reads
from rnnviz.core.spec import Input
from rnnviz.data import model_files, recording_header
from rnnviz.text.vocabulary import Reading
from rnnviz.topics.modern.networks import ModernLayers, model_from_bytes
from tests.helpers import ROOT, close

FORMATS = ROOT / "tests" / "formats"
KINDS = FORMATS / "v2-kinds"
FILES = [path.read_bytes() for path in FORMATS.rglob("*.safetensors")]


def kinds(union):
    return {part.model_fields["kind"].default for part in get_args(union)}


def test_every_part_of_a_model_has_a_sample():
    models = [data for data in FILES if not model_files.is_recording(data)]
    specs = [model_from_bytes(data).spec for data in models]
    assert {spec.input.kind for spec in specs} == kinds(Input)
    assert {spec.vocabulary.reading for spec in specs if spec.vocabulary} == set(get_args(Reading))
    assert {spec.layers.kind for spec in specs} == kinds(ModernLayers)
    assert {spec.layers.model_dump().get("cell") for spec in specs} == {*CELL_NAMES, None}
    assert {spec.head.kind for spec in specs if spec.head} == kinds(Head)
    assert {spec.head.reads for spec in specs if spec.head} == set(get_args(Reads))


def test_every_format_has_a_sample():
    formats = {json.loads(model_files.read_entry(data))["format"] for data in FILES}
    assert formats == set(range(1, max(model_files.FORMAT, recording_header.FORMAT) + 1))


@pytest.mark.parametrize("path", sorted(KINDS.glob("*.json")), ids=lambda path: path.stem)
def test_a_saved_model_gives_its_numbers(path):
    sample = json.loads(path.read_text("utf-8"))
    model = rnnviz.load(path.with_suffix(".safetensors"))
    trace = rnnviz.trace(model, sample["text"])
    close(trace.output, sample["output"], 1e-6)
    assert (trace.tags, model.spec.training) == (sample["tags"], sample["training"])


def test_a_recording_of_a_long_run_a_mingru_and_a_window_gives_its_numbers():
    recording = rnnviz.load(FORMATS / "v4-kinds.safetensors")
    expected = json.loads((FORMATS / "v4-kinds.json").read_text("utf-8"))
    traces = [trace for each in recording.values() for trace in each]
    for trace, sample in zip(traces, expected, strict=True):
        assert (trace.network.layers.name, trace.tags) == (sample["layers"], sample["tags"])
        close(trace.output[-1], sample["last"], 1e-6)
        torch.testing.assert_close(trace.rerun(trace.inputs, trace.tokens).values, trace.values)
