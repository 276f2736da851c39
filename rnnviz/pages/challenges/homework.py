"""A student's weights, and their check: many inputs are tried, to find the first that fails."""

from functools import cache, lru_cache
from itertools import product
from math import nan
from typing import ClassVar, Literal, NamedTuple

import torch
from pydantic import Field, ValidationInfo, field_validator
from torch import Tensor
from torch.nn.functional import one_hot

from rnnviz.core.layers import RecurrentLayers
from rnnviz.core.network import Network, outputs
from rnnviz.links import Link
from rnnviz.pages.challenges.catalogue import CHALLENGES, Challenge
from rnnviz.scene.edits import edited, parse_edits, write_edits

SHORT = 7  # every input of this length is tried
# A long input is a few runs of one token each. It shows up a memory that leaks.
_RUNS = 3
_RUN_LENGTH = 10
LONG = _RUNS * _RUN_LENGTH

_BY_NAME = {challenge.name: challenge for challenge in CHALLENGES}


class Homework(Link, frozen=True):
    """One link holds the weights for all the challenges."""

    page: ClassVar[str] = "challenges"

    challenge: int = Field(1, ge=1, le=len(CHALLENGES))
    # Each challenge's typed weights, written as Explore's `edits`
    count: str = ""
    latch: str = ""
    echo: str = ""
    spot: str = ""
    keep: str = ""
    parity: str = ""
    # Whose sums are shown
    step: int = Field(0, ge=0, le=LONG)  # 0 is the last
    unit: int = Field(1, ge=1, le=max(challenge.hidden for challenge in CHALLENGES))
    gate: Literal["", "i", "f", "g", "o"] = ""  # empty is the cell's first

    @property
    def current(self) -> Challenge:
        return CHALLENGES[self.challenge - 1]

    @property
    def weights(self) -> dict[str, str]:
        """By the name of each challenge."""
        return {challenge.name: self.edits(challenge) for challenge in CHALLENGES}

    def edits(self, challenge: Challenge) -> str:
        typed: str = getattr(self, challenge.name)
        return typed

    @field_validator(*_BY_NAME)
    @classmethod
    def _weights_of_its_network(cls, edits: str, field: ValidationInfo) -> str:
        if not edits:
            return edits
        typed = parse_edits(edits)
        challenge = _BY_NAME[str(field.field_name)]
        if typed.keys() - challenge.weights(typed).keys():
            raise ValueError("a weight that the network lacks")
        return write_edits(typed)


class Result(NamedTuple):
    short: int  # how many short inputs were tried
    long: int  # and how many long ones
    passed: int  # how many were right at every step
    failure: str | None  # the shortest start of an input whose last answer is wrong


class Step(NamedTuple):
    wanted: float | None
    got: float
    is_wrong: bool


class _Cases(NamedTuple):
    texts: list[str]  # of one length
    inputs: Tensor  # [steps, texts, tokens], one-hot
    wanted: Tensor  # [steps, texts], and NaN where anything will do


@lru_cache(maxsize=1024)
def check(challenge: Challenge, edits: str) -> Result:
    network = _network(challenge, edits)
    short, long = _batches(challenge)
    passed = 0
    failures = []
    for batch in (short, long):
        wrong = _wrong(challenge, batch, _answers(network, batch))
        passed += int((~wrong.any(0)).sum())
        if wrong.any():
            step, index = wrong.nonzero()[0].tolist()  # the earliest step, then the first text
            failures.append(batch.texts[index][: step + 1])
    return Result(len(short.texts), len(long.texts), passed, min(failures, key=len, default=None))


def steps(challenge: Challenge, edits: str, text: str) -> list[Step]:
    """One input, step by step."""
    batch = _batch(challenge, [text])
    got = _answers(_network(challenge, edits), batch)
    wrong = _wrong(challenge, batch, got)
    by_step = zip(challenge.wanted(text), got[:, 0].tolist(), wrong[:, 0].tolist(), strict=True)
    return [Step(*step) for step in by_step]


def _network(challenge: Challenge, edits: str) -> Network:
    """The typed weights, and 0 for the others."""
    layers = RecurrentLayers(
        cell=challenge.cell, activation=challenge.activation, hidden=challenge.hidden
    )
    shapes = layers.cell.shapes(len(challenge.tokens), layers.hidden)
    blank = {name: torch.zeros(shape, dtype=torch.float64) for name, shape in shapes.items()}
    network = Network(layers, [[blank]])
    return edited(network, challenge.weights(parse_edits(edits)), list(challenge.tokens))


def _answers(network: Network, batch: _Cases) -> Tensor:
    """H of unit 1: [steps, texts]."""
    (passes,) = network.run(batch.inputs)
    return outputs(passes)[..., 0]


def _wrong(challenge: Challenge, batch: _Cases, got: Tensor) -> Tensor:
    is_asked = ~batch.wanted.isnan()
    is_near = torch.isclose(got, batch.wanted, rtol=1e-12, atol=challenge.tolerance)
    return is_asked & ~is_near


@cache
def _batches(challenge: Challenge) -> tuple[_Cases, _Cases]:
    """Every short input, and every long one that is made of runs."""
    runs = [token * _RUN_LENGTH for token in challenge.tokens]
    short = ["".join(tokens) for tokens in product(challenge.tokens, repeat=SHORT)]
    long = ["".join(parts) for parts in product(runs, repeat=_RUNS)]
    return _batch(challenge, short), _batch(challenge, long)


def _batch(challenge: Challenge, texts: list[str]) -> _Cases:
    places = torch.tensor([[challenge.tokens.index(token) for token in text] for text in texts])
    inputs = one_hot(places.T, len(challenge.tokens)).double()
    wanted = [
        [nan if answer is None else answer for answer in challenge.wanted(text)] for text in texts
    ]
    return _Cases(texts, inputs, torch.tensor(wanted, dtype=torch.float64).T)
