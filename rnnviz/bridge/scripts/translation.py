"""The script of an encoder, going on to the decoder that starts from its last state."""

from collections.abc import Iterator

from torch import Tensor

from rnnviz.bridge.scripts.equations import step_lines, weight_symbols
from rnnviz.bridge.scripts.script import Script, ScriptForm, as_state, indented
from rnnviz.core.heads import Decoder
from rnnviz.core.network import FORWARD
from rnnviz.topics.translation.model import END, output_limit


class TranslationScript(Script):
    """In either form, the decoder is PyTorch's module, if there is one for its cell."""

    def _head_tensors(self) -> dict[str, Tensor]:
        """Of the decoder and its output layer, which the encoder's trace does not hold."""
        weights = {name: part.double() for name, part in self.model.weights().items()}
        decoder = {name: weights[name] for name in weights if name.startswith("decoder.")}
        w_hq = weights["head.weight"].T.contiguous()
        return decoder | {"W_hq": w_hq, "b_q": weights["head.bias"]}

    def parts(self, form: ScriptForm) -> list[str]:
        return [*super().parts(form), "\n".join(self._decoder()), "\n".join(self._writing(form))]

    def _as_equations(self) -> Iterator[list[str]]:
        about = self.t("script.last_states")
        yield [f"last_{name} = []  # {about}" for name in self.network.layers.keeps]
        yield from super()._as_equations()

    def _loop(self) -> list[str]:
        kept = [f"last_{name}.append({name.upper()})" for name in self.network.layers.keeps]
        return [*super()._loop(), *kept]

    def _decoder(self) -> list[str]:
        code = self.constants.code
        layers = self._decoder_module() if self.network.cell.module else self._decoder_equations()
        head = [f"W_hq = {code('W_hq')}", f"b_q = {code('b_q')}"]
        return [f"names = {self.spec.classes!r}", *layers, *head]

    def _decoder_module(self) -> list[str]:
        code = self.constants.code
        # The decoder has layers like the encoder's, and so the same names for its weights.
        entries = [f'"{name}": {code("decoder." + name)},' for name in self.constants.weight_names]
        return [
            f"decoder = {self._module(len(self.spec.classes))}",
            "decoder.load_state_dict({",
            *indented(entries),
            "})",
        ]

    def _decoder_equations(self) -> list[str]:
        """A function for one step, whose state is a list by layer."""
        cell = self.network.cell
        layers = []
        for layer in range(self.network.depth):
            weights = self.constants.from_stored(layer, FORWARD, "decoder.")
            layers.append(f"({', '.join(weights.values())}),")
        carried = as_state([name.upper() for name in cell.carries])
        body = [
            "X_t, after = previous[0], []",
            f"for ({', '.join(weight_symbols(cell))}), {carried} in zip(decoder_layers, state):",
            *indented([*step_lines(cell), f"after.append({carried})", "X_t = H"]),
            "return H.unsqueeze(0), after",
        ]
        stored = ["decoder_layers = [", *indented(layers), "]"]
        return [*stored, "def decoder(previous, state):", *indented(body)]

    def _writing(self, form: ScriptForm) -> list[str]:
        t = self.t
        keeps = self.network.layers.keeps
        if form == "module":
            state = as_state([f"{name}_n" for name in keeps])
        elif self.network.cell.module or len(keeps) == 1:
            state = as_state([f"torch.stack(last_{name})" for name in keeps])
        else:  # `_decoder_equations` takes a tuple for each layer
            state = f"zip({', '.join(f'last_{name}' for name in keeps)})"
        step = [
            "S, state = decoder(previous, state)",
            *self._scores(),
            "best = int(scores.argmax())",
            f"if best == {END}:  # {t('script.end')}",
            *indented(["break"]),
            "written.append(names[best])",
            f"previous = torch.eye(len(names))[[best]]  # {t('script.fed_back')}",
        ]
        return [
            f"state = {state}  # {t('script.handed')}",
            "previous = torch.zeros(1, len(names))",
            "written = []",
            f"for _ in range({output_limit(len(self.trace.tokens))}):",
            *indented(step),
            'print("".join(written))',
        ]

    def _scores(self) -> list[str]:
        assert isinstance(self.spec.head, Decoder)
        if not self.spec.head.attention:
            return ["scores = S @ W_hq + b_q"]
        return [
            f"weights = torch.softmax(S @ output.T, 1)  # {self.t('script.attention')}",
            "context = weights @ output",
            "scores = torch.cat([S, context], 1) @ W_hq + b_q",
        ]
