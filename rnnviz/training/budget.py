"""What a run on the page may cost, and an estimate of what it will, before it starts.

No task or cell states its own cost. It is counted from the shapes of the task's first batches, and
the sizes of its networks and held-out data. So a link gets the same answer on any machine.
"""

from itertools import islice
from statistics import mean
from typing import NamedTuple

from rnnviz.core.layers import RecurrentLayers
from rnnviz.core.spec import Spec
from rnnviz.training.task import Evaluation, Recipe, Task, Trial
from rnnviz.ui.cache import remember

# Work is counted in the multiply-adds of a forward pass, or in as many as take the same time.
BUDGET = 260e9  # about half a minute of one core
_CALL = 2e6  # to start one layer on a batch, or again after a cut
_STEP = 520e3  # for each step of a recurrent layer in one direction
_PARAMETER = 100  # for the optimiser to move one
_OUTPUT = 40  # for its part in the loss

_EVALUATION = 2  # a checkpoint takes about as long as so many updates
_SCORING = 0.4  # or, where it is more, this share of an update's work on each held-out token
_SAMPLED = 8  # batches


class BatchSize(NamedTuple):
    steps: float
    tokens: float  # of all its sequences, with their padding


def budget_used(task: Task[Evaluation], recipe: Recipe) -> float:
    """The share of the budget that all the task's trials need."""
    return sum(_trial_work(task, trial) for trial in task.trials(recipe)) / BUDGET


def _trial_work(task: Task[Evaluation], trial: Trial) -> float:
    recipe = task.recipe_for(*trial)
    truncate = 0 if "truncate" in task.ignores else recipe.truncate
    spec = task.spec(trial.network, recipe)
    update = _update_work(spec, batch_size(task, recipe), truncate)
    checkpoint = max(_EVALUATION * update, _SCORING * task.held_out_tokens * _token_work(spec))
    return recipe.steps * update + len(task.checkpoint_steps(recipe)) * checkpoint


def _update_work(spec: Spec, batch: BatchSize, truncate: int) -> float:
    layers = spec.layers
    passes = layers.depth * layers.directions * (2 if spec.translates else 1)
    per_pass = _CALL
    if isinstance(layers, RecurrentLayers):
        cuts = batch.steps // truncate if truncate else 0
        per_pass += cuts * _CALL + batch.steps * _STEP
    return passes * per_pass + batch.tokens * _token_work(spec) + _PARAMETER * spec.parameters


def _token_work(spec: Spec) -> float:
    multiplied = spec.parameters - spec.input_parameters  # an embedding is only looked up
    return multiplied + _OUTPUT * len(spec.outputs)


def batch_size(task: Task[Evaluation], recipe: Recipe) -> BatchSize:
    """The mean of the first few. Of the recipe, only the delay may bear on it."""
    delay = 0 if "delay" in task.ignores else recipe.delay
    least = Recipe("rnn", layers=1, hidden=1, window=1, rate=0, steps=0, seed=0, delay=delay)

    def measure() -> BatchSize:
        model = task.initial_model(task.spec(task.networks[0], least), least.seed)
        shapes = [batch.inputs.shape for batch in islice(task.batches(model, least), _SAMPLED)]
        steps = mean(steps for steps, _, _ in shapes)
        return BatchSize(steps, mean(steps * sequences for steps, sequences, _ in shapes))

    return remember(("batch size", type(task), task.fingerprint, delay), measure)
