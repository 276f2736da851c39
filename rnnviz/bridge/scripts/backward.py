"""The script of a network, going on to the loss and the backward pass."""

from collections.abc import Iterator

from rnnviz.bridge.scripts.equations import weight_symbols
from rnnviz.bridge.scripts.script import Script, ScriptForm, as_state, indented
from rnnviz.core.model import Model
from rnnviz.core.network import BACKWARD, FORWARD
from rnnviz.scene.edits import Forces
from rnnviz.text.labels import step_number
from rnnviz.topics.backprop.descent import Targets
from rnnviz.topics.backprop.gradient import Gradient
from rnnviz.words import Words


class BackwardScript(Script):
    """It sends back the same loss as `gradient` did, with the same cuts."""

    def __init__(
        self, t: Words, model: Model, gradient: Gradient, targets: Targets, forces: Forces
    ) -> None:
        super().__init__(t, model, gradient.trace, forces)
        self.targets = targets
        self.sources = gradient.sources
        self.cuts = gradient.cuts
        self.is_truncated = bool(gradient.cuts.any())
        self.matrix = "W_hh" if self.network.cell.has_w_hh else "W_xh"  # whose gradient it prints

    def parts(self, form: ScriptForm) -> list[str]:
        printed = self._print_passes() if form == "equations" else self._print_module()
        return [*super().parts(form), "\n".join(self._loss()), "\n".join(printed)]

    def _loss(self) -> list[str]:
        steps = self.targets.steps
        if self.sources == steps:
            loss = "loss = losses.mean()"
        else:
            (sent,) = self.sources
            remark = self.t("script.sent", step=step_number(self.trace.tokens, sent))
            loss = f"loss = losses[{steps.index(sent)}]  # {remark}"
        classes = [self.targets.indices[step] for step in steps]
        return [
            f"steps = {steps}  # {self.t('script.with_target')}",
            f"targets = torch.tensor({classes})  # {self.t('script.targets')}",
            "scores = output @ W_hq.requires_grad_() + b_q.requires_grad_()",
            'losses = torch.nn.functional.cross_entropy(scores[steps], targets, reduction="none")',
            loss,
            'print("losses", losses.detach())',
            'print("loss", loss.detach())',
            "loss.backward()",
        ]

    # As equations

    def _as_equations(self) -> Iterator[list[str]]:
        yield [f"passes = []  # {self.t('script.passes', matrix=self.matrix)}"]
        if self.is_truncated and self.network.is_one_pass:
            yield [f"cuts = {self._cut_positions(FORWARD)}  # {self.t('script.cuts')}"]
        yield from super()._as_equations()

    def _arguments(self, layer: int, direction: int) -> dict[str, str]:
        arguments = super()._arguments(layer, direction)
        if self.is_truncated:
            arguments["cuts"] = str(self._cut_positions(direction))
        return arguments

    def _cut_positions(self, direction: int) -> list[int]:
        """In the order in which that direction reads."""
        cuts = self.cuts[direction]
        as_read = cuts.flip(0) if direction == BACKWARD else cuts
        return as_read.nonzero().flatten().tolist()

    def _loop(self) -> list[str]:
        return [
            f"for weight in ({', '.join(weight_symbols(self.network.cell))}):",
            *indented(["weight.requires_grad_()"]),
            *super()._loop(),
            f"passes.append(({self.matrix}, states))",
        ]

    def _step(self) -> list[str]:
        step = [*super()._step(), f"H.retain_grad()  # {self.t('script.retain')}"]
        if not self.is_truncated:
            return step
        letters = [name.upper() for name in self.network.layers.keeps]
        detached = [f"{letter}.detach()" for letter in letters]
        cut = f"{', '.join(letters)} = {', '.join(detached)}"
        return ["if len(states) in cuts:", *indented([cut]), *step]

    def _print_passes(self) -> list[str]:
        body = ["dH = torch.stack([H.grad for H in states])"]
        if self.network.bidirectional:
            flip = f"dH = dH.flip(0)  # {self.t('script.sentence_order')}"
            body += ["if index % 2 == 1:", *indented([flip])]
        body += [
            'print("dL/dH", index, dH, sep="\\n")',
            f'print("dL/d{self.matrix}", index, {self.matrix}.grad, sep="\\n")',
        ]
        return [f"for index, ({self.matrix}, states) in enumerate(passes):", *indented(body)]

    # With PyTorch's module

    def _run_module(self) -> list[str]:
        if not self.is_truncated:
            return [self._call()]
        if self.network.bidirectional:
            return [f"# {self.t('script.not_truncated')}", self._call()]
        initial = self.constants.initial_names
        last = [f"{name}_n" for name in self.network.layers.keeps]
        piece = [
            f"states, {as_state(last)} = rnn(piece, state)",
            "pieces.append(states)",
            f"state = {as_state([f'{name}.detach()' for name in last])}",
        ]
        return [
            f"cuts = {self._cut_positions(FORWARD)}  # {self.t('script.cuts')}",
            f"state = {as_state(initial) if initial else None}",
            "pieces = []",
            "for piece in X.tensor_split(cuts):",
            *indented(piece),
            "output = torch.cat(pieces)",
        ]

    def _print_module(self) -> list[str]:
        return [
            f"# {self.t('script.inside')}",
            "for name, weight in rnn.named_parameters():",
            *indented(['if name.startswith("weight_hh"):']),
            *indented(indented(['print("dL/dW_hh", name, weight.grad.T, sep="\\n")'])),
        ]
