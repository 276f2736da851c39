"""Beam search: keep the few likeliest texts at each step, where greedy writing keeps one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from rnnviz.core.model import Model
from rnnviz.topics.language.prediction import Predictor, probabilities
from rnnviz.topics.language.writing import DEFAULT_LENGTH, check_prompt, check_range, end_id

MAX_BEAM = 16
MAX_BEAM_LENGTH = 1_000


class Branch(NamedTuple):
    """A text that the search kept at one step."""

    parent: int  # its rank among the step before's branches; 0, the prompt, at the first step
    token: str  # which it adds to its parent
    score: float  # the sum of the log-probabilities of all that was added to the prompt
    tokens: tuple[str, ...]  # all that was added, without the line end that closed it
    ended: bool


class Beam(NamedTuple):
    steps: list[list[Branch]]  # the tree. Each step's branches are in order, the likeliest first.
    best: list[Branch]  # of the finished lines and of those that reached the length, likewise


@torch.no_grad()
def beam_search(
    model: Model, prompt: Sequence[str] = (), *, width: int = 3, length: int = DEFAULT_LENGTH
) -> Beam:
    """A finished line is set aside with its score, and the others go on while they can beat it."""
    check_prompt(model, prompt)
    check_range("beam", width, 1, MAX_BEAM)
    check_range("length", length, 1, MAX_BEAM_LENGTH)
    classes = model.spec.classes
    end = end_id(model)
    steps: list[list[Branch]] = []
    finished: list[Branch] = []
    root = Branch(parent=0, token="", score=0.0, tokens=(), ended=False)
    growing = {0: root}  # by their ranks in the last step

    predictor = Predictor(model)
    prediction = predictor.after_prompt(prompt)
    for _ in range(length):
        p = probabilities(model, prediction.scores)  # [growing, classes]
        so_far = p.new_tensor([branch.score for branch in growing.values()])
        # log P(text, token) = log P(text) + log P(token | text)
        totals = (so_far.unsqueeze(1) + p.log()).flatten()
        top = _highest(totals, min(width, int(p.count_nonzero())))
        rows, ids = divmod(top.numpy(), len(classes))  # in p

        parents = list(growing)
        branches = []
        for row, token_id in zip(rows.tolist(), ids.tolist(), strict=True):
            rank, token = parents[row], classes[token_id]
            probability = float(p[row, token_id])
            branches.append(_child(growing[rank], rank, token, probability, token_id == end))
        steps.append(branches)
        finished = _likeliest([*finished, *(b for b in branches if b.ended)], width)
        growing = {rank: branch for rank, branch in enumerate(branches) if not branch.ended}
        if not _can_improve(list(growing.values()), finished, width):
            break
        ranks = list(growing)
        prediction = predictor.after_token(ids[ranks], prediction.select(rows[ranks]))

    return Beam(steps, _likeliest([*finished, *growing.values()], width))


def _highest(totals: Tensor, count: int) -> Tensor:
    """Their indices. Of equal ones the earlier wins, as in greedy writing; `topk` takes any."""
    lowest = totals.topk(count).values[-1]
    indices = torch.where(totals >= lowest)[0]
    return indices[totals[indices].argsort(descending=True, stable=True)[:count]]


def _child(parent: Branch, rank: int, token: str, probability: float, ended: bool) -> Branch:
    tokens = parent.tokens if ended else (*parent.tokens, token)
    return Branch(rank, token, parent.score + math.log(probability), tokens, ended)


def _likeliest(branches: list[Branch], count: int) -> list[Branch]:
    return sorted(branches, key=lambda branch: branch.score, reverse=True)[:count]


def _can_improve(growing: list[Branch], finished: list[Branch], width: int) -> bool:
    """A score only falls as a text grows."""
    if not growing:
        return False
    return len(finished) < width or growing[0].score > finished[-1].score
