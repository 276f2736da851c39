"""A trace's numbers as tables: all of them for pandas, and the first few for a notebook."""

from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from rnnviz.core.network import DIRECTIONS
from rnnviz.palette import html_table
from rnnviz.text.labels import step_number, token_label

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_STEPS, _SHOWN_UNITS = 24, 16  # in a notebook


def long_table(tokens: list[str], values: dict[str, Tensor]) -> "pd.DataFrame":
    """A row for each number of quantities that are [layers, directions, steps, units]."""
    import pandas as pd

    columns = [(name, unit) for name in values for unit in range(values[name].shape[-1])]
    quantities, units = zip(*columns, strict=True)
    joined = torch.cat(list(values.values()), -1)  # [layers, directions, steps, columns]
    numbers = joined.movedim(2, 0).double().numpy()
    step, layer, direction, column = np.indices(numbers.shape).reshape(4, -1)
    return pd.DataFrame(
        {
            "step": step + step_number(tokens),
            "token": np.array(tokens, object)[step],
            "layer": layer + 1,
            "direction": np.array(DIRECTIONS, object)[direction],
            "quantity": np.array(quantities, object)[column],
            "unit": np.array(units)[column] + 1,
            "value": numbers.ravel(),
        }
    )


def notebook_table(title: str, tokens: list[str], output: Tensor) -> str:
    """HTML, with the first steps and units of `output`."""
    shown = output[:_SHOWN_STEPS, :_SHOWN_UNITS].double().numpy()
    part = f"output[:{shown.shape[0]}, :{shown.shape[1]}]"
    labels = [token_label(token) for token in tokens[:_SHOWN_STEPS]]
    return f"<p><code>{title}</code>, <code>{part}</code></p>{html_table(labels, shown)}"
