"""Runs that were trained ahead of time, so that Train can open on results.

A run is one safetensors file. Its tensors are the weights and the gradients' norms, and its
header has the rest as JSON. A tensor is named `TRIAL/norms` or `TRIAL/STEP/WEIGHT`, where trials
count from 0. `make default-runs` writes the files, and a test fails once their data has changed.
"""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from rnnviz.training.fit import LossAndNorm
from rnnviz.training.run import Run
from rnnviz.training.task import Evaluation, Trial
from rnnviz.training.trials import Checkpoint

_MOST_PARAMETERS = 15_000  # of all networks. A larger run stores only its first and last weights.


def store(run: Run[Evaluation], path: Path) -> None:
    """Write a finished run."""
    tensors: dict[str, np.ndarray] = {}
    curves = []
    for number, curve in enumerate(run.curves.values()):
        # Each checkpoint's norms are the start of the last one's.
        tensors[f"{number}/norms"] = curve[-1].norms.astype(np.float32)
        for point in curve:
            is_wanted = run.parameters <= _MOST_PARAMETERS or point.step == 0 or point.is_last
            if point.weights and is_wanted:
                prefix = f"{number}/{point.step}/"
                tensors |= {prefix + name: values for name, values in point.weights.items()}
        curves.append([_as_entry(point) for point in curve])
    header = {"trials": repr(run.trials), "data": run.task.fingerprint, "curves": curves}
    save_file(tensors, path, {"run": json.dumps(header, default=_array_as_json)})


def restore(planned: Run[Evaluation], path: Path) -> Run[Evaluation] | None:
    """The planned run with its results. None if there is no file, or it holds other trials."""
    if not path.exists():
        return None
    header = header_of(path)
    if header["trials"] != repr(planned.trials):
        return None
    with safe_open(path, "numpy") as file:
        tensors = {name: file.get_tensor(name) for name in list(file.keys())}
    run = replace(planned, is_stored=True)
    for number, (trial, entries) in enumerate(zip(run.trials, header["curves"], strict=True)):
        of_trial = _in_folder(f"{number}/", tensors)
        run.curves[trial] = [_as_checkpoint(entry, trial, of_trial) for entry in entries]
    return run


def header_of(path: Path) -> dict[str, Any]:
    with safe_open(path, "numpy") as file:
        header: dict[str, Any] = json.loads(file.metadata()["run"], object_hook=_from_json)
    return header


def _as_entry(point: Checkpoint[Evaluation]) -> dict[str, object]:
    return {
        "step": point.step,
        "loss": point.loss,
        "kind": type(point.evaluation).__name__,
        "evaluation": vars(point.evaluation),
        "updates": len(point.norms),
        "blow_up": point.blow_up,
    }


def _as_checkpoint(
    entry: dict[str, Any], trial: Trial, tensors: dict[str, np.ndarray]
) -> Checkpoint[Evaluation]:
    kinds: list[type[Evaluation]] = [Evaluation, *Evaluation.__subclasses__()]
    kind = next(kind for kind in kinds if kind.__name__ == entry["kind"])
    return Checkpoint(
        trial,
        entry["step"],
        entry["loss"],
        evaluation=kind(**entry["evaluation"]),
        weights=_in_folder(f"{entry['step']}/", tensors) or None,
        norms=tensors["norms"][: entry["updates"]].astype(float),
        blow_up=LossAndNorm(*entry["blow_up"]) if entry["blow_up"] else None,
    )


def _in_folder(prefix: str, tensors: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    names = [name for name in tensors if name.startswith(prefix)]
    return {name.removeprefix(prefix): tensors[name] for name in names}


def _array_as_json(values: np.ndarray) -> dict[str, object]:
    return {"array": values.tolist()}


def _from_json(fields: dict[str, Any]) -> object:
    """JSON has no arrays, and turns whole numbers that are keys into strings."""
    if "array" in fields:
        return np.array(fields["array"])
    return {int(key) if key.isdigit() else key: value for key, value in fields.items()}
