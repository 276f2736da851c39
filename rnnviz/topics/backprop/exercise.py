"""A scene's sentence as something to learn: its targets, loss, gradient and steps of descent."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor

from rnnviz.core.draw import draw_head
from rnnviz.core.heads import OutputLayer
from rnnviz.core.network import Network
from rnnviz.core.spec import Spec
from rnnviz.core.trace import Trace
from rnnviz.errors import RnnvizError
from rnnviz.scene.scene import Scene
from rnnviz.scene.settings import (
    MAX_DESCENT_LENGTH,
    MAX_DESCENT_STEPS,
    Settings,
    parse_rates,
    parse_tags,
    write_rates,
)
from rnnviz.topics.backprop.descent import (
    Descent,
    Problem,
    Targets,
    choose_targets,
    descent_bytes,
    loss_floor,
)
from rnnviz.topics.backprop.gradient import Gradient, backpropagate, truncation_cuts
from rnnviz.ui.cache import Progress, Runner

MAX_PLACES = 512  # tokens × layers × directions
MAX_WEIGHTS = 2_000_000  # with the head's
MAX_PRODUCTS = 64_000_000  # tokens × weights

# What one step of descent costs, for the network and its baseline, in about microseconds
_PASS_COST = 2000
_BLOCK_COST = 200  # at each place
_WEIGHT_COST = 0.02
_PRODUCT_COST = 0.003
_MOST_COST = 3_000_000  # of all a link's steps

LEAST_MEMORY = 1e-6  # a smaller factor counts as none, and W_hh then stays as it is

_PIECES = 16  # the longest replay reports its progress so many times
_LOOKED_BACK = 64  # steps: how far back the cache is searched for a descent to go on from


@dataclass(frozen=True, eq=False)
class Exercise:
    settings: Settings
    spec: Spec
    start: Trace  # before any step of descent
    start_key: Hashable
    runner: Runner

    def __post_init__(self) -> None:
        if self.spec.translates:
            raise RnnvizError("learning_decoder")
        if self.spec.predicts_tokens and len(self.start.tokens) == 1:
            raise RnnvizError("no_next_token")
        weights = self._weight_count
        if weights > MAX_WEIGHTS:
            raise RnnvizError("learning_weights", count=f"{weights:,}", limit=f"{MAX_WEIGHTS:,}")
        most_tokens = min(MAX_PLACES // len(self.start.passes), MAX_PRODUCTS // weights)
        if len(self.start.tokens) > most_tokens:
            raise RnnvizError("learning_steps", count=len(self.start.tokens), limit=most_tokens)

    @property
    def key(self) -> Hashable:
        """Exercises with equal keys have equal targets and traces."""
        return self._problem_key, self.settings.descent

    # Forward

    @cached_property
    def targets(self) -> Targets:
        tags = parse_tags(self.settings.tags)
        return choose_targets(self.spec, self.start, self.settings.target, tags)

    @property
    def drawn_head(self) -> bool:
        """A model's own head serves only if it chooses a class from one step's state."""
        head = self.start.head
        return head is None or not head.chooses or head.reads in ("ends", "mean")

    @property
    def sees_answer(self) -> bool:
        """Whether a step can read the very token that it is to predict."""
        looks_ahead = self.start.network.layers.receptive_field.after > 0
        return self.targets.kind == "next" and looks_ahead

    @cached_property
    def trace(self) -> Trace:
        """After the steps of descent, and with a head."""
        if not self._rates:
            return replace(self.start, head=self._first_head)
        descent = self.descent
        return Trace.run(
            descent.network, self.start.inputs, self.start.tokens, self.start.initial, descent.head
        )

    @cached_property
    def losses(self) -> list[float | None]:
        """Each step's, in nats, or None where it has no target."""
        assert self.trace.head is not None
        steps = self.targets.steps
        values = self.targets.losses(self.trace.head.scores(self.trace.output), steps)
        found = dict(zip(steps, values.abs().tolist(), strict=True))  # abs() turns −0 into 0
        return [found.get(step) for step in range(len(self.trace.tokens))]

    # Backward

    @property
    def sent(self) -> int | None:
        """The step whose loss goes back, or None for the mean of all.

        For a step without a target, it is the nearest with one.
        """
        if self.settings.loss == 0:
            return None
        return min(self.targets.steps, key=lambda step: abs(step + 1 - self.settings.loss))

    def gradient(self, truncate: int = 0) -> Gradient:
        """Of the loss that is sent, with a cut every `truncate` steps."""
        sources = self.targets.steps if self.sent is None else [self.sent]

        def loss(scores: Tensor) -> Tensor:
            return self.targets.losses(scores, sources).mean()

        def compute() -> Gradient:
            cuts = truncation_cuts(self.trace.network, len(self.trace.tokens), self.sent, truncate)
            return backpropagate(self.trace, loss, sources, cuts)

        key = (self.key, "gradient", self.sent, truncate)
        return self.runner.remember(key, compute, lambda gradient: gradient.nbytes)

    # Descent

    @cached_property
    def descent(self) -> Descent:
        return self._descended("network", self.start.network)

    @cached_property
    def baseline(self) -> Descent:
        """The same steps from the same weights, on each token alone."""
        return self._descended("baseline", self.start.network.baseline())

    @cached_property
    def floor(self) -> float:
        """The loss that the baseline can't pass."""
        return loss_floor(self.start.inputs, self.targets)

    @property
    def taken(self) -> int:
        """The steps that the weights have taken: all the link's, unless one diverged."""
        return len(self.descent.losses) - 1 if self._rates else 0

    @property
    def most_steps(self) -> int:
        """Of descent: as many as can be replayed in a few seconds for whoever opens the link."""
        tokens = len(self.start.tokens)
        blocks = len(self.start.network.cell.blocks)
        of_passes = len(self.start.passes) * (_PASS_COST + tokens * blocks * _BLOCK_COST)
        of_weights = self._weight_count * (_WEIGHT_COST + tokens * _PRODUCT_COST)
        return min(int(_MOST_COST / (of_passes + of_weights)), MAX_DESCENT_STEPS)

    def after_steps(self, count: int = 1) -> str | None:
        """The link's `descent` after more steps at its `rate`, or None if it can take no more."""
        count = min(count, self.most_steps - len(self._rates))
        if count <= 0 or self.taken < len(self._rates):
            return None
        written = write_rates([*self._rates, *[self.settings.rate] * count])
        return written if len(written) <= MAX_DESCENT_LENGTH else None

    def _descended(self, whose: str, network: Network) -> Descent:
        """Replayed from the start, or from the nearest earlier step that is still kept."""
        rates = self._rates
        if len(rates) > self.most_steps:
            raise RnnvizError("descent_steps", count=len(rates), limit=self.most_steps)
        problem = Problem(
            self.start.inputs,
            self.targets,
            initial=self.start.initial if network.has_memory else None,
            holds_memory=self.settings.memory < LEAST_MEMORY,
            holds_w_hq=self.spec.is_tied,  # it is the embedding
        )

        def key(count: int) -> Hashable:
            return self._problem_key, whose, rates[:count]

        def compute() -> Descent:
            for count in range(len(rates) - 1, 0, -1)[:_LOOKED_BACK]:
                earlier = self.runner.recall(key(count))
                if isinstance(earlier, Descent):
                    return self._replay(problem, earlier, rates[count:])
            return self._replay(problem, Descent(network, self._first_head), rates)

        return self.runner.remember(key(len(rates)), compute, descent_bytes)

    def _replay(self, problem: Problem, start: Descent, rates: tuple[float, ...]) -> Descent:
        """More than one piece of steps is long work, which reports its progress."""
        piece = max(self.most_steps // _PIECES, 1)
        if len(rates) <= piece:
            return problem.descend(start, rates)

        def work(progress: Progress) -> Descent:
            reached = start
            for done in range(0, len(rates), piece):
                progress(done / len(rates))
                reached = problem.descend(reached, rates[done : done + piece])
            return reached

        return self.runner.run_long(work)

    @cached_property
    def _first_head(self) -> OutputLayer:
        if self.start.head is not None and not self.drawn_head:
            return self.start.head
        settings = self.settings
        return draw_head(self.start.network, self.targets.classes, settings.seed, settings.init)

    @cached_property
    def _rates(self) -> tuple[float, ...]:
        return parse_rates(self.settings.descent)

    @property
    def _problem_key(self) -> Hashable:
        return self.start_key, self.settings.target, self.settings.tags

    @cached_property
    def _weight_count(self) -> int:
        network = self.start.network
        in_head = network.layers.output_size * len(self.targets.classes)
        return sum(tensor.numel() for tensor in network.tensors()) + in_head


def exercise_of(scene: Scene) -> Exercise:
    """The scene's sentence as something to learn. Refused if the network is too large for that."""
    if "exercise" not in scene.offers:
        raise RnnvizError("no_such_view", view=scene.t("view.learning"))
    start = scene.before_descent or scene

    def make() -> Exercise:
        return Exercise(scene.settings, scene.spec, start.trace, start.key, scene.runner)

    return scene.once(Exercise, make)


def after_descent(start: Scene) -> Scene:
    """Descent moves the weights as they ran. A forced gate's have no gradient, and so stay."""
    exercise = exercise_of(start)
    trace = exercise.trace
    memory = max(start.settings.memory, LEAST_MEMORY)
    change = trace.network.map(torch.sub, start.network)
    unscaled = start.unscaled.map(torch.add, change.map(lambda by: by / memory, only="w_hh"))

    def with_new_rows(learned: Tensor, drawn: Tensor) -> Tensor:
        return torch.cat([learned, drawn[len(learned) :]])

    def redraw(changed: Settings, tokens: list[str], also: tuple[str, ...]) -> Trace:
        """Other tokens on the moved weights. A token that is new has its row of W_xh as drawn."""
        assert start.redraw is not None
        drawn = start.redraw(changed, tokens, (*start.model.vocabulary.entries, *also))
        network = trace.network.map(with_new_rows, drawn.network, only="w_xh")
        return Trace.run(network, drawn.inputs, tokens)

    after = replace(
        start,
        # A drawn head is no part of the model, so the other views go without.
        trace=replace(trace, head=None) if exercise.drawn_head else trace,
        known_unscaled=unscaled,
        key=exercise.key,
        redraw=redraw if start.redraw else None,
        before_descent=start,
        stretch=start.stretch._replace(answer=None) if start.stretch else None,
    )
    after.once(Exercise, lambda: exercise)  # which has taken the steps already
    return after
