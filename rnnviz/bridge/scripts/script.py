"""A trace's network as a PyTorch script or notebook. Users' text enters only through `repr`."""

import json
import textwrap
from collections.abc import Iterable, Iterator
from typing import Literal

from torch import Tensor

from rnnviz.bridge.scripts.constants import Constants
from rnnviz.bridge.scripts.equations import step_lines
from rnnviz.core.heads import OutputLayer
from rnnviz.core.model import Model
from rnnviz.core.network import BACKWARD, DIRECTIONS
from rnnviz.core.spec import OneHot
from rnnviz.core.trace import Trace
from rnnviz.scene.edits import FORCING_BIAS, Forces
from rnnviz.words import Words

ScriptForm = Literal["equations", "module"]

_INDENT = "    "
_MOST_LISTED = 200  # classes


def _notebook_bytes(sources: Iterable[str]) -> bytes:
    cells = [_code_cell(number, source) for number, source in enumerate(sources, 1)]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "cells": cells,
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1).encode()


def _code_cell(number: int, source: str) -> dict[str, object]:
    return {
        "cell_type": "code",
        "execution_count": None,
        "metadata": {},
        "outputs": [],
        "id": f"cell-{number}",
        "source": source,
    }


class Script:
    """All comes from the trace. The model adds its credit, a vocabulary and its kind of head."""

    def __init__(self, t: Words, model: Model, trace: Trace, forces: Forces | None = None) -> None:
        self.t = t
        self.forces = forces or {}  # already in the trace's weights, and here to be named
        self.trace = trace
        self.network = trace.network
        self.model = model
        self.spec = model.spec
        self.credit = str(model.spec.training.get("credit", ""))
        self.vocabulary = _one_hot_vocabulary(model, trace)
        self.constants = Constants(trace, self._head_tensors(), with_inputs=not self.vocabulary)

    def _head_tensors(self) -> dict[str, Tensor]:
        head = self.trace.head
        return {"W_hq": head.w_hq.contiguous(), "b_q": head.b_q} if head else {}

    @property
    def needs_file(self) -> bool:
        return self.constants.in_file

    @property
    def file_name(self) -> str:
        return self.constants.file_name

    def weights(self) -> bytes:
        """The file that the script loads, if it needs one."""
        metadata = {"credit": self.credit} if self.credit else {}
        if self._saves_vocabulary:
            metadata["vocabulary"] = json.dumps(self.trace.classes)
        return self.constants.to_bytes(metadata or None)

    @property
    def _saves_vocabulary(self) -> bool:
        """A language model's may be too long to read past."""
        is_long = self.spec.predicts_tokens and len(self.spec.classes) > _MOST_LISTED
        return is_long and self.needs_file and self.vocabulary is None

    def text(self, form: ScriptForm) -> str:
        return "\n\n".join(self.parts(self._possible(form))) + "\n"

    def notebook(self, form: ScriptForm) -> bytes:
        return _notebook_bytes(self.parts(self._possible(form)))

    def _possible(self, form: ScriptForm) -> ScriptForm:
        """A cell that PyTorch lacks has only its equations."""
        return form if self.network.cell.module else "equations"

    def parts(self, form: ScriptForm) -> list[str]:
        """Blocks of code, each a notebook's cell."""
        layers = self._as_equations() if form == "equations" else self._as_module()
        blocks = [self._imports(), self._inputs(), *layers, self._output()]
        if self.trace.head and self.spec.predicts_tokens:
            blocks.append(self._next_tokens())
        elif self.trace.head:
            blocks.append(self._answers(self.trace.head))
        return ["\n".join(lines) for lines in blocks]

    def _imports(self) -> list[str]:
        imports = ["import torch"]
        setup = ["torch.set_default_dtype(torch.float64)"]
        if self._saves_vocabulary:
            imports = ["import json", "", *imports, "from safetensors import safe_open"]
        if self.needs_file:
            imports.append("from safetensors.torch import load_file")
            setup.append(f'saved = load_file("{self.file_name}")  # {self.t("script.file")}')
        # An uploaded file's credit is a user's text, so it is a string and not a comment.
        pieces = textwrap.wrap(self.credit, 90, drop_whitespace=False, break_on_hyphens=False)
        if pieces:
            setup += ["credit = (", *(f"{_INDENT}{piece!r}" for piece in pieces), ")"]
        return [*imports, "", *setup, *self._forced_gates()]

    def _forced_gates(self) -> list[str]:
        if not self.forces:
            return []
        lines = ["", f"# {self.t('script.forced', bias=FORCING_BIAS)}"]
        for gate, value in self.forces.items():
            held = self.t(
                "script.forced_gate",
                layer=gate.layer + 1,
                direction=self.t(f"dir.{DIRECTIONS[gate.direction]}"),
                unit=gate.unit + 1,
                gate=gate.name.upper(),
                value=value,
            )
            lines.append(f"#   {held}")
        return lines

    def _inputs(self) -> list[str]:
        tokens = f"tokens = {self.trace.tokens!r}"
        if self.vocabulary is None:
            return [tokens, f"# {self.t('script.inputs')}", f"X = {self.constants.code('X')}"]
        return [
            tokens,
            f"vocabulary = {self.vocabulary!r}",
            "rows = [vocabulary.index(token) for token in tokens]",
            f"X = torch.eye(len(vocabulary))[rows]  # {self.t('script.one_hot')}",
        ]

    def _output(self) -> list[str]:
        return [f"print(output)  # {list(self.trace.output.shape)}: {self.t('script.output')}"]

    def _answers(self, head: OutputLayer) -> list[str]:
        """A tag for each step, one class for them all, or numbers."""
        lines = [f"names = {head.classes!r}"] if head.chooses else []
        lines += [f"W_hq = {self.constants.code('W_hq')}", f"b_q = {self.constants.code('b_q')}"]
        hidden = self.network.hidden
        if head.reads == "last":
            lines.append("last = output[-1]")
        if head.reads == "mean":
            lines.append(f"last = output.mean(0)  # {self.t('script.mean')}")
        if head.reads == "ends":
            ends = f"torch.cat([output[-1, :{hidden}], output[0, {hidden}:]])"
            lines.append(f"last = {ends}  # {self.t('script.ends')}")
        scores = "output @ W_hq + b_q" if head.reads == "steps" else "last @ W_hq + b_q"
        if not head.chooses:
            return [*lines, f"values = {scores}", "print(values)"]
        if head.reads == "steps":
            return [*lines, f"tags = [names[i] for i in ({scores}).argmax(1)]", "print(tags)"]
        return [*lines, f"answer = names[({scores}).argmax()]", "print(answer)"]

    def _next_tokens(self) -> list[str]:
        tied = f"  # {self.t('script.tied')}" if self.spec.is_tied else ""
        return [
            *self._classes(),
            f"W_hq = {self.constants.code('W_hq')}{tied}",
            f"b_q = {self.constants.code('b_q')}",
            "probabilities = torch.softmax(output @ W_hq + b_q, 1)",
            f"# {self.t('script.next_token')}",
            "for token, row in zip(tokens, probabilities):",
            _INDENT + 'print(f"{token!r} -> {vocabulary[row.argmax()]!r} {row.max():.0%}")',
        ]

    def _classes(self) -> list[str]:
        if self.vocabulary:  # the one-hot inputs have listed it
            return []
        if not self._saves_vocabulary:
            return [f"vocabulary = {self.trace.classes!r}"]
        return [
            f'with safe_open("{self.file_name}", "pt") as file:',
            _INDENT + 'vocabulary = json.loads(file.metadata()["vocabulary"])',
        ]

    def _as_equations(self) -> Iterator[list[str]]:
        if self.network.is_one_pass:
            yield [f"{name} = {code}" for name, code in self.constants.of_pass(0, 0).items()]
            yield [*self._loop(), "output = torch.stack(states)"]
            return
        body = [*self._loop(), "return torch.stack(states)"]
        yield [f"def read(X, {', '.join(self._arguments(0, 0))}):", *indented(body)]
        for layer in range(self.network.depth):
            yield self._layer(layer)

    def _loop(self) -> list[str]:
        cell = self.network.cell
        letters = [name.upper() for name in cell.carries]
        if self.constants.initial_names:
            start = f"{', '.join(letters)} = {', '.join(self.constants.initial_names)}"
        else:
            start = f"{' = '.join(letters)} = torch.zeros({self.network.hidden})"
        loop = ["states = []", "for X_t in X:"]
        step = self._step()
        if self.network.has_memory:
            return [start, *loop, *indented(step)]
        return [*loop, *indented([f"{start}  # {self.t('script.alone')}", *step])]

    def _step(self) -> list[str]:
        return [*step_lines(self.network.cell), "states.append(H)"]

    def _arguments(self, layer: int, direction: int) -> dict[str, str]:
        """Of `read`, besides the inputs."""
        return self.constants.of_pass(layer, direction, _INDENT)

    def _layer(self, layer: int) -> list[str]:
        """A call of `read` for each direction."""
        lines = [f"# {self.t('diagram.layer', n=layer + 1)}"]
        for direction in range(self.network.directions):
            flip = ".flip(0)" if direction == BACKWARD else ""
            constants = self._arguments(layer, direction)
            arguments = [f"{name}={code}," for name, code in constants.items()]
            lines.append(f"{DIRECTIONS[direction]} = read(")
            lines += indented([f"X{flip},", *arguments])
            lines.append(f"){flip}")
        result = "output" if layer == self.network.depth - 1 else "X"
        joined = "torch.cat([forward, backward], 1)" if self.network.bidirectional else "forward"
        return [*lines, f"{result} = {joined}"]

    def _as_module(self) -> Iterator[list[str]]:
        input_size = len(self.network.weights[0][0]["w_xh"])
        constructor = f"rnn = {self._module(input_size)}"
        yield [constructor, f"# {self.t('script.transposed')}", *self._loading()]
        initial = [f"{name} = {self.constants.code(name)}" for name in self.constants.initial_names]
        yield [*initial, *self._run_module()]

    def _run_module(self) -> list[str]:
        return ["with torch.no_grad():", _INDENT + self._call()]

    def _module(self, input_size: int) -> str:
        network = self.network
        arguments = [str(input_size), str(network.hidden)]
        if network.depth > 1:
            arguments.append(f"num_layers={network.depth}")
        if network.bidirectional:
            arguments.append("bidirectional=True")
        for name, value in network.cell.module_options.items():
            arguments.append(f'{name}="{value}"')
        return f"torch.nn.{network.cell.module_name}({', '.join(arguments)})"

    def _loading(self) -> list[str]:
        if self.needs_file:
            return ["rnn.load_state_dict({name: saved[name] for name in rnn.state_dict()})"]
        names = self.constants.weight_names
        entries = [f'"{name}": {self.constants.code(name, _INDENT)},' for name in names]
        return ["rnn.load_state_dict({", *indented(entries), "})"]

    def _call(self) -> str:
        initial = self.constants.initial_names
        if self.network.has_memory:
            last = as_state([f"{name}_n" for name in self.network.layers.keeps])
            arguments = f"X, {as_state(initial)}" if initial else "X"
            return f"output, {last} = rnn({arguments})"
        arguments = "X.unsqueeze(0)"  # a batch of sequences that have one step each
        if initial:
            for_each_token = [f"{name}.unsqueeze(1).repeat(1, len(X), 1)" for name in initial]
            arguments += f", {as_state(for_each_token)}"
        return f"output = rnn({arguments})[0][0]  # {self.t('script.alone')}"


def _one_hot_vocabulary(model: Model, trace: Trace) -> list[str] | None:
    """The vocabulary, if the first layer reads just each token's row of the identity matrix."""
    if not isinstance(model.spec.input, OneHot) or trace.network.layers.window:
        return None
    if not all(token in model.vocabulary.rows for token in trace.tokens):
        return None
    return model.vocabulary.entries


def as_state(parts: list[str]) -> str:
    """As PyTorch's modules take and return it: one tensor, or a tuple."""
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"


def indented(lines: list[str]) -> list[str]:
    return [_INDENT + line for line in lines]
