"""Model files: safetensors, with one JSON entry that holds the format version and the `Spec`.

A file saved from a shipped model carries the credit for its data, as in `assets/models/README.md`.
"""

import json
import os
import re
from functools import cache
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from rnnviz.core.model import Model
from rnnviz.core.spec import Spec
from rnnviz.data.disk import binary_kind, read_bytes
from rnnviz.data.migrations import Format1
from rnnviz.errors import RnnvizError
from rnnviz.words import ASSETS

_TREEBANKS = {
    "zh": (
        "UD Chinese GSDSimp, release 2.5: Peng Qi and Koichi Yasuoka, converted from Google's UD "
        "Chinese GSD (https://github.com/UniversalDependencies/UD_Chinese-GSDSimp)"
    ),
    "en": (
        "UD English EWT, release 2.16: Natalia Silveira, Timothy Dozat, Christopher Manning, "
        "Sebastian Schuster, Ethan Chi, John Bauer, Miriam Connor, Marie-Catherine de Marneffe, "
        "Nathan Schneider, Sam Bowman, Hanzhi Zhu and Daniel Galbraith. Annotations © The Board of "
        "Trustees of the Leland Stanford Junior University "
        "(https://github.com/UniversalDependencies/UD_English-EWT)"
    ),
}
_BERTS = {"zh": "bert-base-multilingual-cased", "en": "bert-base-uncased"}
_CORPORA = {
    "quatrains": (
        "Tang and Song quatrains, in the public domain, as collected by the contributors of "
        "chinese-poetry (https://github.com/chinese-poetry/chinese-poetry, MIT licence)"
    ),
    "names": (
        "the US Social Security Administration's baby names of 2018, in the public domain, as "
        "selected by Andrej Karpathy (https://github.com/karpathy/makemore, MIT licence)"
    ),
    "shakespeare": (
        "Shakespeare's plays, in the public domain, as joined by Andrej Karpathy "
        "(https://github.com/karpathy/char-rnn)"
    ),
}

FORMAT = 2
SHIPPED = {path.stem: path for path in sorted((ASSETS / "models").glob("*.safetensors"))}

_TRAIN_ONLY = ("signed", "linear_attention", "transformer")  # the layers of `topics/modern/`
_LENGTH_BYTES = 8  # a safetensors file starts with the length of its JSON header
# How a recording's entry starts. It is a string inside that header, so its quotes are escaped.
_RECORDING_KIND = re.compile(rb'"rnnviz": ?"{\\"kind\\": ?\\"recording\\"')


def credit(name: str) -> str | None:
    """None for the lesson's taggers, which are trained on the project's own grammars."""
    data, _, _ = name.partition("-")
    if data in _CORPORA:
        return f"From rnnviz's language model {name}, MIT licence. Trained on {_CORPORA[data]}."
    if data not in _TREEBANKS:
        return None
    return (
        f"From rnnviz's tagger {name}, licensed CC BY-SA 4.0 "
        "(https://creativecommons.org/licenses/by-sa/4.0/). "
        f"Trained on {_TREEBANKS[data]}. "
        f"Its embedding started from Google's {_BERTS[data]} (Jacob Devlin, Ming-Wei Chang, "
        "Kenton Lee and Kristina Toutanova), licensed Apache 2.0 "
        "(https://www.apache.org/licenses/LICENSE-2.0)."
    )


def to_bytes(model: Model, *, half: bool = False) -> bytes:
    tensors = {name: tensor.contiguous() for name, tensor in model.weights().items()}
    if half:
        tensors = {name: tensor.half() for name, tensor in tensors.items()}
    fields = {"format": FORMAT, **model.spec.model_dump()}
    entry = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    return safetensors.torch.save(tensors, {"rnnviz": entry})


def from_bytes(data: bytes) -> Model:
    if is_recording(data):
        raise RnnvizError("recording_for_model")
    tensors, entry = unpack(data)
    if entry is None:
        raise RnnvizError("foreign")
    return assemble(read_spec(entry), tensors)


def unpack(data: bytes) -> tuple[dict[str, Tensor], str | None]:
    """The tensors of any safetensors file, and our entry if it has one."""
    try:
        tensors = safetensors.torch.load(data)
    except MemoryError:
        raise
    except Exception:  # the library raises several kinds, and each means the same here
        raise _unreadable(data) from None
    return tensors, read_entry(data)


def header_length(data: bytes) -> int:
    return int.from_bytes(data[:_LENGTH_BYTES], "little")


def read_header(data: bytes) -> Any:
    return json.loads(data[_LENGTH_BYTES : _LENGTH_BYTES + header_length(data)])


def read_entry(data: bytes) -> str | None:
    metadata = read_header(data).get("__metadata__") or {}
    entry: str | None = metadata.get("rnnviz")
    return entry


def is_recording(data: bytes) -> bool:
    """By its header alone, which is not parsed: it may be cut short, or far too long."""
    if binary_kind(data) != "safetensors":
        return False
    return _RECORDING_KIND.search(data, 0, _LENGTH_BYTES + header_length(data)) is not None


def _unreadable(data: bytes) -> RnnvizError:
    kind = binary_kind(data)
    if kind == "pickle":
        return RnnvizError("pickle")
    if kind == "safetensors" or not data:
        return RnnvizError("damaged")
    return RnnvizError("not_model")


def read_spec(entry: str, spec_class: type[Spec] = Spec) -> Spec:
    """From our entry in a file of this format or an older one."""
    try:
        fields = dict(json.loads(entry))
        version = fields.pop("format")
        if version > FORMAT:
            raise RnnvizError("newer_file")
        if version == 1:
            return Format1.model_validate(fields).spec()
        if version != FORMAT:
            raise RnnvizError("damaged")
        if spec_class is Spec and fields["layers"]["kind"] in _TRAIN_ONLY:
            raise RnnvizError("train_only")
        return spec_class.model_validate(fields)
    except (ValueError, TypeError, KeyError, RecursionError):
        raise RnnvizError("damaged") from None


def assemble(spec: Spec, tensors: dict[str, Tensor]) -> Model:
    """Check the tensors against the spec before anything is allocated for it."""
    shapes = spec.shapes()
    for name in sorted(shapes.keys() | tensors.keys()):
        found = list(tensors[name].shape) if name in tensors else None
        expected = shapes.get(name)
        if found != expected:
            raise RnnvizError("shape", name=name[:80], found=found or "–", expected=expected or "–")
        if not is_finite(tensors[name]):
            raise RnnvizError("weights", name=name)
    has_doubles = any(tensor.dtype == torch.float64 for tensor in tensors.values())
    dtype = torch.float64 if has_doubles else torch.float32
    return Model(spec, {name: tensor.to(dtype) for name, tensor in tensors.items()})


def is_finite(tensor: Tensor) -> bool:
    if not tensor.is_floating_point():
        return False
    if tensor.element_size() == 1:  # PyTorch can't test float8 as it is
        tensor = tensor.float()
    return bool(tensor.isfinite().all())


def find_file(name_or_path: str | os.PathLike[str]) -> Path:
    """A shipped name comes before a file of that name."""
    if isinstance(name_or_path, str) and name_or_path in SHIPPED:
        path = SHIPPED[name_or_path]
    else:
        path = Path(name_or_path)
    if not os.path.isfile(path):  # noqa: PTH113  Path.is_file raises on a name that is too long
        raise RnnvizError("no_model", name=path, names=", ".join(SHIPPED))
    return path


def open_model(name_or_path: str | os.PathLike[str]) -> Model:
    path = find_file(name_or_path)
    model = from_bytes(read_bytes(path))
    is_shipped = path.stem in SHIPPED and path.samefile(SHIPPED[path.stem])
    credit_line = credit(path.stem) if is_shipped else None
    if credit_line:  # in the spec, it goes into every file that is saved from this model
        model.spec.training["credit"] = credit_line
    return model


@cache
def shipped(name: str) -> Model:
    """One copy for the whole process, loaded on first use."""
    return open_model(SHIPPED[name])


@cache
def measured(name: str) -> dict[str, float]:
    """What `rnnviz score` printed for a shipped model on its test file."""
    path = ASSETS / "models" / f"{name}.score.json"
    scores: dict[str, float] = json.loads(path.read_text("utf-8"))
    return scores
