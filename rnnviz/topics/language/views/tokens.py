"""Token by token: the text as it grows, what else could have come at each step, and the loop."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypedDict

import numpy as np
import torch
from torch import Tensor

from rnnviz.arrays import Array
from rnnviz.core.kernels import run_layers
from rnnviz.core.layers import FeedforwardLayers
from rnnviz.core.model import Model
from rnnviz.core.trace import array
from rnnviz.palette import Scale
from rnnviz.text.labels import token_label
from rnnviz.topics.language.prediction import probabilities
from rnnviz.topics.language.views.draft import Draft
from rnnviz.ui.board import Patch
from rnnviz.ui.chain import shades
from rnnviz.ui.diagram import section
from rnnviz.ui.markup import el, number, say
from rnnviz.ui.parts import point
from rnnviz.ui.visit import PageContent

_CANDIDATES = 8  # at a step
_SHOWN_UNITS = 8
_OPEN_CHOICE = 0.6  # no token is likelier than this
_PACES = {"verse": 340, "word": 500, "prose": 85}  # milliseconds a token
_TEXT_KEYS = ("model", "text", "kept", "seed")  # with any other value, it is another text


class WriterSpec(TypedDict):
    """A step is the choice of one token after the start. Its last bar is for all other tokens."""

    keys: Patch  # the link's values for which the text was written
    tokens: Sequence[str]  # the start, and then one for each step
    labels: Mapping[str, str]  # the signs for tokens that would not be seen
    start: int  # how many tokens were typed
    unknown: Sequence[int]  # the places of those that the model doesn't know, from 0
    kept: int  # how many steps were not drawn
    ended: bool  # whether the last token closed a line
    length: int  # the most steps that a text with these settings may have
    resting: int  # the step whose bars are shown beside the finished text, from 1
    candidates: Sequence[Sequence[str]]  # [steps, bars − 1]
    chances: np.ndarray  # [steps, bars], of being drawn at the link's temperature
    probabilities: np.ndarray  # [steps, bars], as the network gives them
    shades: np.ndarray  # [tokens, the first few units], of the top layer's states
    recurrent: bool
    genre: str  # "verse", "word" or "prose"
    pace: int  # milliseconds a step, in play
    words: Mapping[str, str]


class Candidates(NamedTuple):
    """The bars of each step. The last is for all the other tokens together."""

    tokens: list[list[str]]  # [steps, bars − 1]
    chances: Array  # [steps, bars], at the temperature
    probabilities: Array  # [steps, bars], as the network gives them
    states: Array  # [tokens, the first few units], of the top layer

    @property
    def last_open_step(self) -> int:
        """The last step, from 1, at which the network had a real choice."""
        highest = self.probabilities[:, 0]
        steps = [step for step, p in enumerate(highest, start=1) if p < _OPEN_CHOICE]
        return steps[-1] if steps else len(self.tokens)


@torch.no_grad()
def candidates(model: Model, tokens: list[str], start: int, temperature: float) -> Candidates:
    """For each token after the first `start`."""
    assert model.head is not None
    ids = model.vocabulary.ids(tokens)  # [tokens, 1]
    states, _ = run_layers(model.spec.layers, model.rnn, model.embed(ids.unsqueeze(1)))
    states = states[:, 0]  # [tokens, hidden]
    first = model.next_token.first_scores().unsqueeze(0)
    scores = torch.cat([first, model.head(states[:-1])])[start:]  # [steps, classes]
    shown = _likeliest(model, scores, ids[start:])
    classes = model.spec.classes
    return Candidates(
        tokens=[[classes[token_id] for token_id in row] for row in shown.tolist()],
        chances=_bars(probabilities(model, scores, temperature), shown),
        probabilities=_bars(scores.softmax(-1), shown),
        states=array(states[:, :_SHOWN_UNITS].double()),
    )


def _likeliest(model: Model, scores: Tensor, chosen: Tensor) -> Tensor:
    """[steps, bars − 1]. A chosen token [steps, 1] that is not among them takes the last place."""
    writable = scores.clone()
    writable[:, model.vocabulary.unknown] = -torch.inf
    top = writable.topk(min(_CANDIDATES, scores.shape[1] - 1)).indices
    is_missing = (top != chosen).all(-1)
    top[is_missing, -1] = chosen[is_missing, 0]
    return top


def _bars(p: Tensor, shown: Tensor) -> Array:
    others = p.scatter(-1, shown, 0.0).sum(-1, keepdim=True)
    return array(torch.cat([p.gather(-1, shown), others], dim=-1))


def view(draft: Draft) -> PageContent:
    link = draft.link
    name = ("candidates", tuple(draft.tokens), len(draft.start), link.temperature)
    found = draft.remember(
        name, lambda: candidates(draft.model, draft.tokens, len(draft.start), link.temperature)
    )
    writer = el("rv-writer", spec=_spec(draft, found), id="writer")
    return PageContent([writer, point(say(draft.t, "write.loop"))])


def _spec(draft: Draft, found: Candidates) -> WriterSpec:
    link = draft.link
    model = draft.model
    scale = Scale.of(found.states)
    in_sight = set(draft.tokens).union(*found.tokens)
    return {
        "keys": {key: getattr(link, key) for key in _TEXT_KEYS},
        "tokens": draft.tokens,
        "labels": {token: token_label(token) for token in in_sight if token_label(token) != token},
        "start": len(draft.start),
        "unknown": [n for n, token in enumerate(draft.start) if not model.vocabulary.knows(token)],
        "kept": len(draft.kept),
        "ended": draft.added.ended,
        "length": max(link.length, len(draft.kept)),
        "resting": found.last_open_step,
        "candidates": found.tokens,
        "chances": found.chances,
        "probabilities": found.probabilities,
        "shades": shades(found.states, scale),
        "recurrent": not isinstance(model.spec.layers, FeedforwardLayers),
        "genre": draft.genre,
        "pace": _PACES[draft.genre],
        "words": _words(draft, found, scale),
    }


def _words(draft: Draft, found: Candidates, scale: Scale) -> dict[str, str]:
    t = draft.t
    limit = "1" if scale.limit == 1 else number(scale.limit, 1)
    shown, hidden = found.states.shape[1], draft.model.spec.layers.hidden
    return section(t, "writer") | {
        "play": t("diagram.play"),
        "pause": t("diagram.pause"),
        "previous": t("diagram.previous"),
        "memory": t("diagram.memory"),
        "chance": t("writer.chance", temperature=f"{draft.link.temperature:g}"),
        "units": t("writer.units", shown=shown, hidden=hidden),
        "limit": limit,
    }
