"""What several test files need: the cases, a scene, and a way to read page elements."""

import json
import re
import statistics
from pathlib import Path

import pytest

from rnnviz.data.running_text import read_text
from rnnviz.sources.named import shipped_source
from rnnviz.sources.scenes import make_scene
from rnnviz.topics.language.passages import Passages
from rnnviz.topics.language.task import Language
from rnnviz.training.fit import fit
from rnnviz.training.task import FEEDFORWARD, Contender, Recipe
from rnnviz.ui.markup import flatten, rich, say
from rnnviz.views import ExploreLink
from rnnviz.words import Words
from tests.oracles import KINDS, close, modules_and_inputs, refusal  # noqa: F401

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests" / "cases"
SENTENCES = json.loads((CASES / "sentences.json").read_text("utf-8"))
UD = ROOT.parent / "shared" / "ud"
needs_treebanks = pytest.mark.skipif(
    not UD.is_dir(), reason="the UD treebanks are not in ../shared/ud"
)
CORPORA = ROOT.parent / "shared" / "corpora"
needs_corpora = pytest.mark.skipif(
    not CORPORA.is_dir(), reason="the corpora are not in ../shared/corpora"
)


def language_model(text="anna\nbob\nemma\n", form="lines", network="lstm", *, steps=0, **sizes):
    """A small one. `sizes` are layers, hidden, embedding (tied if it equals hidden) and seed."""
    task = Language(Passages(form, read_text(text, form).passages), sizes.pop("embedding", None))
    recipe = Recipe("rnn", 1, 8, 0, 0.05, steps, 0)._replace(**sizes)
    contender = FEEDFORWARD if network == "feedforward" else Contender(network, cell=network)
    model = task.initial_model(task.spec(contender, recipe), recipe.seed)
    list(fit(task, model, recipe))
    return model


def scene(lang="en", **keys):
    settings = ExploreLink().replace(**keys)
    source = shipped_source(settings.model) if settings.model else None
    return make_scene(settings, Words(lang), source)


def pytorch_output(**keys):
    """What PyTorch's own module gives for a link's random network."""
    found = scene(**keys)
    return found.model.rnn(found.trace.inputs)[0].detach()


def mean_loss(exercise):
    return statistics.fmean(loss for loss in exercise.losses if loss is not None)


def text_of(content):
    return "".join(
        part if isinstance(part, str) else text_of(part.children) for part in flatten(content)
    )


def elements(content, tag):
    for part in flatten(content):
        if not isinstance(part, str):
            yield from [part] * (part.tag == tag)
            yield from elements(part.children, tag)


def charts(content):
    """The Plotly figures in it, by name."""
    return {
        figure.attributes["id"]: plot.attributes["spec"]
        for figure in elements(content, "figure")
        for plot in elements(figure, "rv-plot")
    }


def chains(content):
    """What each <rv-chain> in it is to draw."""
    return [chain.attributes["spec"] for chain in elements(content, "rv-chain")]


def numbers(text):
    return [
        float(found) for found in re.findall(r"-?\d+\.?\d*(?:e[+-]?\d+)?", text.replace("−", "-"))
    ]


def verdicts(content):
    """Which of their possible claims the sentences in it make."""
    found = []
    for part in flatten(content):
        if not isinstance(part, str):
            verdict = part.attributes.get("data-verdict")
            found += [verdict] if verdict else verdicts(part.children)
    return found


def uses(content, key):
    """Whether it has the words of this key, whatever fills their gaps."""
    pieces = [text_of(rich(piece)) for piece in re.split(r"\{[^{}]+\}", Words().template(key))]
    return re.search(".*?".join(map(re.escape, pieces)), text_of(content)) is not None


def says(content, key, **values):
    """Whether it has the words of this key, filled with these values."""
    return text_of(say(Words(), key, **values)) in text_of(content)
