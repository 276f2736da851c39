"""A state dict's output layer: which tensor it is, and what its outputs mean."""

import re
from dataclasses import dataclass, replace
from typing import Literal, Self

from torch import Tensor

from rnnviz.bridge.state_dict_heads import Linear, feeder
from rnnviz.bridge.state_dicts import are_tied
from rnnviz.core.heads import Head, NextEntry, Reads, Tags, Values, Verdict
from rnnviz.data.limits import MAX_CLASSES
from rnnviz.errors import RnnvizError
from rnnviz.text.labels import shortened
from rnnviz.ui.markup import Content, el, say
from rnnviz.ui.parts import menu, note, notice, row, text_box
from rnnviz.words import Words

OutputKind = Literal["next", "classes", "numbers"]

KEYS = ("head", "head_kind", "head_reads", "head_names")
NO_LAYER = ":none"

_CLASSIFIER_WORDS = {"classifier", "classify", "class", "cls", "clf", "label", "logits", "tag"}
_LONGEST_NAME = 64  # characters, as in a link's tags
_NAME_SHOWN = 60  # of a tensor


@dataclass(frozen=True, eq=False)
class HeadForm:
    linears: dict[str, Linear]
    bidirectional: bool
    tokens: int = 0  # in the vocabulary. A model of numbers has none.
    embedding: Tensor | None = None
    layer: str = NO_LAYER
    kind: OutputKind = "classes"
    reads: Reads | None = None  # no shape tells, and each gives other numbers
    names: str = ""  # as they were typed

    @property
    def linear(self) -> Linear | None:
        return self.linears.get(self.layer)

    # What the visitor does

    def with_layer(self, layer: str) -> Self:
        """With a guess at what its outputs are."""
        form = replace(self, layer=layer, names="", reads=None)
        if form.linear is None:
            return form
        if form._outputs > MAX_CLASSES:
            raise RnnvizError("many_classes", count=form._outputs, limit=MAX_CLASSES)
        if "next" in form._kinds:
            return replace(form, kind="next")
        # A series' outputs could be either. As numbers they are at worst a classifier's scores.
        words = set(re.split("[^a-z]+", layer.lower()))
        is_classifier = self.tokens > 0 or bool(words & _CLASSIFIER_WORDS)
        return replace(form, kind="classes" if is_classifier else "numbers")

    def answered(self, key: str, answer: object) -> Self:
        """The form after the use of the control that one of `KEYS` names."""
        if key == "head" and answer in [NO_LAYER, *self.linears]:
            return self.with_layer(str(answer))
        if self.linear is not None:
            if key == "head_kind" and answer in self._kinds:
                return replace(self, kind=answer)
            if key == "head_reads" and answer in self._reads and self.kind != "next":
                return replace(self, reads=answer)
            if key == "head_names" and isinstance(answer, str):
                if len(answer) > _LONGEST_NAME * MAX_CLASSES:
                    raise RnnvizError("value", key=key)
                return replace(self, names=answer)
        raise RnnvizError("value", key=key)

    # What follows from the answers

    @property
    def head(self) -> Head | None:
        """None until it is known which states the layer reads."""
        assert self.linear is not None
        if self.kind == "next":
            tied = self.embedding is not None and are_tied(self.linear.weight, self.embedding)
            return NextEntry(tied=tied)
        if self.reads is None:
            return None
        if self.kind == "numbers":
            return Values(names=[str(n) for n in range(1, self._outputs + 1)], reads=self.reads)
        numbered = [str(n) for n in range(self._class_count)]  # as PyTorch's targets are
        classes = self._typed_names if self._names_fit else numbered
        if self.reads == "steps":
            return Tags(classes=classes)
        return Verdict(classes=classes, reads=self.reads)

    @property
    def _outputs(self) -> int:
        assert self.linear is not None
        return self.linear.outputs

    @property
    def _class_count(self) -> int:
        """A single output decides between two."""
        return max(self._outputs, 2)

    @property
    def _kinds(self) -> tuple[OutputKind, ...]:
        """A network that also reads backward has seen the next token."""
        if self._outputs == self.tokens and not self.bidirectional:
            return ("next", "classes", "numbers")
        return ("classes", "numbers")

    @property
    def _reads(self) -> tuple[Reads, ...]:
        return (
            ("steps", "last", "ends", "mean") if self.bidirectional else ("steps", "last", "mean")
        )

    @property
    def _typed_names(self) -> list[str]:
        names = (name.strip() for name in re.split("[,，、]", self.names))
        return [name for name in names if name]

    @property
    def _names_fit(self) -> bool:
        names = self._typed_names
        are_short = all(len(name) <= _LONGEST_NAME for name in names)
        return are_short and len(names) == len(set(names)) == self._class_count

    # What the visitor sees

    def state(self) -> dict[str, object]:
        return dict(zip(KEYS, (self.layer, self.kind, self.reads or "", self.names), strict=True))

    def content(self, t: Words) -> Content:
        if not self.linears:
            return None
        layers = {NO_LAYER: t("head.none")}
        for name, linear in self.linears.items():
            layers[name] = t("head.option", name=_short(name), count=linear.outputs)
        layer = menu(t("head.layer"), "head", layers)
        if self.linear is None:
            return [row(layer), self._why_none(t)]
        return [row(layer, self._questions(t)), self._remarks(t, self.linear)]

    def _questions(self, t: Words) -> list[Content]:
        kinds = {kind: t(f"head.{kind}") for kind in self._kinds}
        questions: list[Content] = [menu(t("head.kind"), "head_kind", kinds)]
        if self.kind != "next":
            places = {reads: t(f"head.{reads}") for reads in self._reads}
            unanswered = {} if self.reads else {"": t("opened.unanswered")}
            questions.append(menu(t("head.reads"), "head_reads", unanswered | places))
        if self.kind == "classes":
            questions.append(text_box(t("head.names", count=self._class_count), "head_names"))
        return questions

    def _why_none(self, t: Words) -> Content:
        for name, linear in self.linears.items():
            if linear.outputs > MAX_CLASSES and linear.bias is not None:
                return note(t("error.many_classes", count=linear.outputs, limit=MAX_CLASSES))
            if linear.feeds:
                return note(t("head.several", name=_short(name), other=_short(linear.feeds)))
        return note(t("head.choose"))

    def _remarks(self, t: Words, linear: Linear) -> Content:
        if self.head is None:
            return el("p", say(t, "head.need_reads"))
        is_binary = self.kind == "classes" and linear.outputs == 1
        remarks = [note(t("head.guessed"), t("head.binary") if is_binary else None)]
        if linear.feeds:
            remarks.append(notice(say(t, "head.inner", other=_short(linear.feeds))))
        elif earlier := feeder(self.linears, self.layer):
            remarks.append(notice(say(t, "head.outer", other=_short(earlier))))
        if self.kind == "classes" and self._typed_names and not self._names_fit:
            misfit = t(
                "head.misfit",
                count=self._class_count,
                found=len(self._typed_names),
                limit=_LONGEST_NAME,
            )
            remarks.append(notice(misfit))
        return remarks


def _short(name: str) -> str:
    return shortened(name, _NAME_SHOWN)
