"""What a network should answer at each step of one sentence, its loss, and descent on that loss.

The descent is the plain one: W ← W − η ∂L/∂W, for the mean loss L.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import torch
from torch import Tensor

from rnnviz.arrays import FLOAT32_MAX
from rnnviz.core.cell import State
from rnnviz.core.heads import OutputLayer
from rnnviz.core.network import Network, outputs
from rnnviz.core.spec import Spec
from rnnviz.core.trace import Trace
from rnnviz.errors import RnnvizError
from rnnviz.scene.settings import as_linked, write_tags
from rnnviz.text.vocabulary import UNKNOWN
from rnnviz.topics.backprop.gradient import gradient_at, leaf, weight_gradients

Kind = Literal["tags", "next"]
# Where they come from: the text's own next tokens, the link or its worked example,
# the model's own answers, or one tag on the last step to start from.
TagOrigin = Literal["text", "given", "model", "placeholder"]

_WORD_CLASSES = ("PRON", "ADV", "VERB", "NOUN")  # of a drawn head that reads text
_OTHER_CLASSES = ("A", "B")  # and of one that reads numbers
_EXAMPLES = (list("我在画画"), list("我在看画"))  # whose tags are the word classes, in that order
_MAX_DRAWN_CLASSES = 16


@dataclass(frozen=True)
class Targets:
    kind: Kind
    kinds: tuple[Kind, ...]  # that this model and this text allow
    classes: list[str]  # what the head chooses among
    indices: list[int | None]  # each step's class. A step without one has no loss.
    origin: TagOrigin
    ignored: tuple[str, ...] = ()  # items of the link, for a step or a class that isn't there

    @property
    def names(self) -> list[str | None]:
        return [None if index is None else self.classes[index] for index in self.indices]

    @cached_property
    def steps(self) -> list[int]:
        """Those with a target. There is at least one."""
        return [step for step, index in enumerate(self.indices) if index is not None]

    def losses(self, scores: Tensor, steps: list[int]) -> Tensor:
        """Of these steps, in nats, from every step's scores [steps, classes]."""
        # ℓ_t = −log softmax(O_t)[y_t]
        wanted = torch.tensor([self.indices[step] for step in steps])
        return torch.nn.functional.cross_entropy(scores[steps], wanted, reduction="none")

    def with_tag(self, step: int, name: str | None) -> str:
        """The link's `tags`, with one step's tag set or taken off."""
        names = [tag if self.kind == "tags" else None for tag in self.names]
        names[step] = name
        return write_tags({step: name for step, name in enumerate(names) if name is not None})


def choose_targets(spec: Spec, trace: Trace, kind: str, tags: dict[int, str]) -> Targets:
    """Of the `kind` asked for, if it is allowed. Otherwise, of the kind that suits."""
    kinds = _kinds(spec, trace.tokens)
    if kind not in kinds:
        has_tags = bool(tags) or trace.tokens in _EXAMPLES
        preferred = "tags" if has_tags else "next"
        kind = preferred if preferred in kinds else kinds[0]
    if kind == "next":
        return _next_tokens(spec, trace.tokens, kinds)
    return _tags(spec, trace, tags, kinds)


def _kinds(spec: Spec, tokens: list[str]) -> tuple[Kind, ...]:
    """A model's own head answers one question. A drawn one needs two tokens to choose between."""
    if spec.predicts_tokens:
        return ("next",)
    if spec.head or spec.vocabulary is None or len(set(tokens)) < 2:
        return ("tags",)
    return ("tags", "next")


def _next_tokens(spec: Spec, tokens: list[str], kinds: tuple[Kind, ...]) -> Targets:
    """The last step has none. A language model's target for a token it lacks is its `<unk>`.

    A vocabulary without such an entry leaves that step without a target.
    """
    if spec.predicts_tokens:
        assert spec.vocabulary is not None
        classes = spec.classes
        indices = spec.vocabulary.ids(tokens)[:, 0].tolist()
    else:
        classes = list(dict.fromkeys(tokens))
        indices = [classes.index(token) for token in tokens]
    following = [None if index == UNKNOWN else index for index in indices[1:]]
    if all(index is None for index in following):
        raise RnnvizError("no_known_target")
    return Targets("next", kinds, classes, [*following, None], "text")


def _tags(spec: Spec, trace: Trace, tags: dict[int, str], kinds: tuple[Kind, ...]) -> Targets:
    steps = range(len(trace.tokens))
    classes = spec.classes or _drawn_classes(spec, [tags[step] for step in steps if step in tags])
    index_of = {as_linked(name): index for index, name in enumerate(classes)}
    used = {step: name for step, name in tags.items() if step in steps and name in index_of}
    ignored = write_tags({step: name for step, name in tags.items() if step not in used})
    origin: TagOrigin = "given"
    if not used:
        origin, used = _default_tags(trace, classes)
    indices = [index_of[as_linked(used[step])] if step in used else None for step in steps]
    return Targets("tags", kinds, classes, indices, origin, tuple(ignored.split()))


def _drawn_classes(spec: Spec, named: list[str]) -> list[str]:
    usual = _WORD_CLASSES if spec.vocabulary else _OTHER_CLASSES
    return list(dict.fromkeys([*usual, *named]))[:_MAX_DRAWN_CLASSES]


def _default_tags(trace: Trace, classes: list[str]) -> tuple[TagOrigin, dict[int, str]]:
    if trace.tokens in _EXAMPLES and set(_WORD_CLASSES) <= set(classes):
        return "given", dict(enumerate(_WORD_CLASSES))
    if trace.tags and trace.head and trace.head.reads != "steps":
        return "model", {len(trace.tokens) - 1: trace.tags[-1]}
    if trace.tags:
        return "model", dict(enumerate(trace.tags))
    return "placeholder", {len(trace.tokens) - 1: classes[-1]}


def loss_floor(inputs: Tensor, targets: Targets) -> float:
    """The least mean loss of any network that sees one of these inputs at a time.

    Equal inputs get equal probabilities, and the best are the shares of their targets. So the
    floor is the entropy of the target given the input.
    """
    steps = targets.steps
    _, input_numbers = inputs[steps].unique(dim=0, return_inverse=True)
    wanted = torch.tensor([targets.indices[step] for step in steps])
    same_input = input_numbers[:, None] == input_numbers  # [steps, steps]
    same_target = wanted[:, None] == wanted
    alike = same_input.sum(1).double()
    agreeing = (same_input & same_target).sum(1).double()
    # The best probability for a step's target is agreeing / alike, and its loss −ln of that.
    return float((alike / agreeing).log().mean())


# Gradient descent


class Descent(NamedTuple):
    """Where some steps have led."""

    network: Network
    head: OutputLayer
    losses: tuple[float, ...] = ()  # at the start, and after each step
    diverged: int | None = None  # the step, from 1, that left float32's range and so was not kept


@dataclass(frozen=True, eq=False)
class Problem:
    """All that stays as it is during a descent. The inputs do, and so does any embedding."""

    inputs: Tensor  # [steps, features]
    targets: Targets
    initial: State | None = None  # None is zero
    holds_memory: bool = False  # W_hh doesn't move
    holds_w_hq: bool = False  # nor does W_hq

    @torch.inference_mode(False)
    @torch.enable_grad()
    def descend(self, start: Descent, rates: Sequence[float]) -> Descent:
        """Go on from `start`. Two calls give the same bits as one with both their rates."""
        if start.diverged is not None:
            return start
        network, head = _trainable(start)
        loss, _ = self._forward(network, head)
        reached = start._replace(losses=start.losses or (loss.item(),))
        for rate in rates:
            loss.backward()
            moved = self._stepped(network, head, rate)
            network, head = _trainable(moved)
            loss, states = self._forward(network, head)
            if not _in_range([loss, *states, *_tensors(moved)]):
                return reached._replace(diverged=len(reached.losses))
            reached = moved._replace(losses=(*reached.losses, loss.item()))
        return reached

    def _forward(self, network: Network, head: OutputLayer) -> tuple[Tensor, list[Tensor]]:
        """The mean loss, and each layer's states."""
        states = [outputs(passes) for passes in network.run(self.inputs.unsqueeze(1), self.initial)]
        scores = head.scores(states[-1][:, 0])
        return self.targets.losses(scores, self.targets.steps).mean(), states

    def _stepped(self, network: Network, head: OutputLayer, rate: float) -> Descent:
        """From trainable weights, after a backward pass."""

        def step(weights: Tensor, gradient: Tensor) -> Tensor:
            # W ← W − η ∂L/∂W
            return weights.detach() - rate * gradient

        moved = network.map(step, weight_gradients(network))
        if self.holds_memory:
            moved = moved.map(lambda _, held: held.detach(), network, only="w_hh")
        w_hq = head.w_hq.detach() if self.holds_w_hq else step(head.w_hq, gradient_at(head.w_hq))
        return Descent(moved, head._replace(w_hq=w_hq, b_q=step(head.b_q, gradient_at(head.b_q))))


def _trainable(descent: Descent) -> tuple[Network, OutputLayer]:
    head = descent.head
    return descent.network.map(leaf), head._replace(w_hq=leaf(head.w_hq), b_q=leaf(head.b_q))


def _tensors(descent: Descent) -> list[Tensor]:
    return [*descent.network.tensors(), descent.head.w_hq, descent.head.b_q]


def _in_range(tensors: list[Tensor]) -> bool:
    """Of float32. NaN is not, since every comparison with it is false."""
    return all(tensor.detach().abs().max().item() <= FLOAT32_MAX for tensor in tensors)


def descent_bytes(descent: Descent) -> int:
    return sum(tensor.nbytes for tensor in _tensors(descent))
