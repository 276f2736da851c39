"""Forecasting: the next value of a series, from one value or from all those before.

The built-in series is a wave: one shape, repeated, with noise on top.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from rnnviz.arrays import Array
from rnnviz.core.cell import DenseCell
from rnnviz.core.heads import Values
from rnnviz.core.model import Model
from rnnviz.core.modules import torch_name
from rnnviz.core.network import FORWARD
from rnnviz.core.spec import Numbers, Spec
from rnnviz.data.time_series import HORIZON, TimeSeries
from rnnviz.topics.forecast import forecasts
from rnnviz.training.task import FEEDFORWARD, RECURRENT, Batch, Contender, Evaluation, Recipe, Task

BATCH = 32
DRAWN_POINTS = 32  # in one period
DRAWN_TOP = 99  # a drawn height has two digits: 00 is −1, and 99 is +1

_STEPS = 2000
_RIPPLES = 3  # in one period
_SLIP = 0.1  # of the phase in one step, in periods, for a noise of 1
_NOISE_SEED = 0  # the recipe's seed draws the weights and the batches, but the data stays


@dataclass(frozen=True)
class ForecastEvaluation(Evaluation):
    """The score is the root mean square error one step ahead, in the target's own units."""

    ahead: Array  # the same error 1, 2, … steps ahead, when the network reads its own forecasts


class Forecasting(Task[ForecastEvaluation]):
    """A network forecasts every column that it reads, so that it can feed on its forecasts."""

    networks = (FEEDFORWARD, RECURRENT)
    score_is_share = False
    ignores = ("delay", "window")

    def __init__(self, series: TimeSeries) -> None:
        self.series = series

    @property
    def fingerprint(self) -> str:
        return self.series.fingerprint

    @property
    def held_out_tokens(self) -> int:
        return self.series.held_out

    @property
    def length(self) -> int:
        """The steps in a training sequence."""
        return 2 * self.series.context

    def spec(self, network: Contender, recipe: Recipe) -> Spec:
        series = self.series
        names = series.names
        record = recipe.record()
        if not series.is_synthetic:
            record |= {"column": names[series.target]}
            record |= {"forecasts": "change" if series.of_changes else "level"}
        return Spec(
            input=Numbers(features=len(names)),
            layers=network.layers(recipe),
            head=Values(names=names),
            training=record,
        )

    def batches(self, model: Model, recipe: Recipe) -> Iterator[Batch]:
        """Stretches of the training part, scaled. Each step's target is the step after it."""
        series = self.series
        past = series.signal[: series.split]
        scaled = ((past - series.mean) / series.deviation).astype(np.float32)
        inputs = ((past - self._input_mean(model)) / series.deviation).astype(np.float32)
        stream = np.random.RandomState(recipe.seed)
        offsets = np.arange(self.length)[:, None]
        lengths = torch.full([BATCH], self.length)
        while True:
            starts = stream.randint(len(past) - self.length, size=BATCH)
            steps = starts + offsets  # [steps, batch]
            yield Batch(
                torch.from_numpy(inputs[steps]), torch.from_numpy(scaled[steps + 1]), lengths
            )

    def _input_mean(self, model: Model) -> Array | float:
        """It is taken off only where `finished` can move it into a bias."""
        return self.series.mean if isinstance(model.spec.layers.cell, DenseCell) else 0.0

    def loss(self, model: Model, batch: Batch, truncate: int = 0) -> Tensor:
        """The mean squared error, once the network has read enough to know where it is."""
        outputs, _ = model.run(batch.first_inputs_for(model), batch.lengths, truncate=truncate)
        warm_up = self.series.context // 2
        outputs, targets = outputs[warm_up:], batch.targets[warm_up:]
        of_all_columns = nn.functional.mse_loss(outputs, targets)
        if len(self.series.names) == 1:
            return of_all_columns
        # However many columns there are, the one that is scored counts for over a half.
        column = self.series.target
        of_scored_column = nn.functional.mse_loss(outputs[..., column], targets[..., column])
        return (of_all_columns + of_scored_column) / 2

    def finished(self, model: Model) -> Model:
        """With the scaling moved into the weights, so that it reads and gives the series' units."""
        mean = torch.from_numpy(self.series.mean)
        deviation = torch.from_numpy(self.series.deviation)
        weights = {name: values.double() for name, values in model.weights().items()}
        # W (x − μ) / σ + b = (W / σ) x + (b − (W / σ) μ)
        cell = model.spec.layers.cell
        for name in cell.input_weights:
            stored = f"rnn.{torch_name(name, 0, FORWARD)}"
            weights[stored] = weights[stored] / deviation
        if isinstance(cell, DenseCell):
            weights["rnn.bias_ih_l0"] = (
                weights["rnn.bias_ih_l0"] - weights["rnn.weight_ih_l0"] @ mean
            )
        # σ (W h + b) + μ
        weights["head.weight"] = deviation[:, None] * weights["head.weight"]
        weights["head.bias"] = deviation * weights["head.bias"] + mean
        return Model(model.spec, weights)

    def evaluate(self, model: Model, recipe: Recipe) -> ForecastEvaluation:
        series = self.series
        finished = self.finished(model)
        score = forecasts.error(series, forecasts.one_step_ahead(finished, series))
        origins, horizon = forecasts.scored_origins(series)
        fed_back = forecasts.fed_back(finished, series, origins, horizon)
        return ForecastEvaluation(score, forecasts.errors_ahead(series, fed_back, origins, score))

    def example(self, recipe: Recipe) -> str:
        return ""

    def example_series(self) -> tuple[list[str], Tensor]:
        """The values on both sides of the split."""
        series = self.series
        first = series.split - series.context
        shown = slice(first, min(first + self.length, len(series)))
        values = torch.from_numpy(series.signal[shown])
        if series.is_synthetic:
            return [str(step + 1) for step in range(len(values))], values
        return series.labels[shown].tolist(), values


class Wave(NamedTuple):
    period: int = 16  # steps
    ripple: float = 0.0  # the height of a quicker sine, added to the first
    noise: float = 0.05  # its standard deviation
    drawn: str = ""  # heights, in place of the sines

    def heights(self, phases: Array) -> Array:
        """Without noise. A phase of 1 is one period."""
        if self.drawn:
            levels = [int(self.drawn[at : at + 2]) for at in range(0, len(self.drawn), 2)]
            drawn_heights = 2 * np.array(levels) / DRAWN_TOP - 1
            drawn_phases = np.arange(DRAWN_POINTS) / DRAWN_POINTS
            return np.asarray(np.interp(phases, drawn_phases, drawn_heights, period=1))
        angles = 2 * np.pi * phases
        return (np.sin(angles) + self.ripple * np.sin(_RIPPLES * angles)) / (1 + self.ripple)

    def series(self) -> TimeSeries:
        """Noise shakes each height, and the pace too. What shakes the pace adds up over time."""
        on_height, on_pace = self.noise * np.random.RandomState(_NOISE_SEED).randn(2, _STEPS)
        slips = _SLIP * on_pace
        phases = np.arange(_STEPS) / self.period + np.cumsum(slips)
        values = self.heights(phases) + on_height
        clean = self.heights(phases - slips)  # with the earlier slips, but not this step's
        steps = np.arange(1, _STEPS + HORIZON + 1)
        labels = steps.astype(str)
        return TimeSeries(values[:, None], ["x"], labels, steps.astype(float), clean=clean)


@lru_cache(maxsize=8)
def wave_forecast(*shape: Any) -> Forecasting:
    """From the fields of a `Wave`."""
    return Forecasting(Wave(*shape).series())
