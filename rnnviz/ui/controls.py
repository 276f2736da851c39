"""The controls for a link's keys, and the panel that holds them above a picture.

A control takes its range, step and options from the key's field in the link class. Its label is the
string `control.KEY`, and its help is `help.KEY`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rnnviz.links import Link
from rnnviz.ui.markup import Content, Element, el
from rnnviz.ui.parts import AS_TYPED, button, explained
from rnnviz.words import Words


@dataclass(frozen=True)
class Controls:
    t: Words
    link: Link
    names: Mapping[str, str] = field(default_factory=dict)  # keys whose strings go by another name
    has_help: bool = True  # whether each control has a question mark of its own

    def slider(self, key: str, *, disabled: bool = False, keep: Sequence[str] = ()) -> Element:
        """It reports while it is dragged, and sends the keys in `keep` along."""
        low, high = self.link.bounds(key)
        handle = el(
            "input",
            type="range",
            min=low,
            max=high,
            step=self.link.stride(key),
            keep=keep,
            bind=key,
            aria_label=self._label(key),
            disabled=_flag(disabled),
        )
        return self._control("slider", key, handle, el("span.value", bind=key))

    def stops(self, key: str, values: Sequence[float]) -> Element:
        """A slider over these values, for a key whose range is too wide for even steps."""
        last = len(values) - 1
        label = self._label(key)
        handle = el("input", type="range", max=last, stops=values, bind=key, aria_label=label)
        return self._control("slider", key, handle, el("span.value", bind=key))

    def number(self, key: str) -> Element:
        """It reports on Enter or on leaving. A value out of range stays in the box, unsent."""
        low, high = self.link.bounds(key)
        value = getattr(self.link, key)
        whole = isinstance(value, int)
        rule = "control.need_whole" if whole else "control.need_number"
        words = self.t(rule, low=low, high=high, value=value)
        fault = el("p.invalid", words, id=f"{key}-invalid", role="alert")
        box = el(
            "input",
            type="number",
            min=low,
            max=high,
            step=1 if whole else "any",
            required="",
            bind=key,
            aria_label=self._label(key),
            aria_errormessage=f"{key}-invalid",
        )
        return self._control("number", key, [box, fault])

    def text(self, key: str, placeholder: str = "") -> Element:
        label = self._label(key)
        box = el("input", bind=key, aria_label=label, placeholder=placeholder, **AS_TYPED)
        return self._control("text", key, box)

    def toggle(self, key: str) -> Element:
        """For a key that is 0 or 1."""
        switch = el("input", type="checkbox", role="switch", bind=key, aria_label=self._label(key))
        return self._control("toggle", key, switch)

    def choice(self, key: str, *, disabled: bool = False) -> Element:
        """Each option is named by the string `KEY.OPTION`."""
        buttons = [
            button(self.t(f"{key}.{option}"), {key: option}, choice="", disabled=_flag(disabled))
            for option in self.link.options(key)
        ]
        return self.segments(key, buttons)

    def segments(self, key: str, buttons: Content) -> Element:
        group = el("div.segments", buttons, role="group", aria_label=self._label(key))
        return self._control("choice", key, group)

    def menu(
        self,
        key: str,
        titles: Mapping[str, str],
        groups: Mapping[str, Mapping[str, str]] | None = None,
    ) -> Element:
        """`groups` come after the `titles`, each under its heading."""
        items = _options(titles)
        for heading, members in (groups or {}).items():
            items.append(Element("optgroup", {"label": heading}, [*_options(members)]))
        menu = el("select", items, bind=key, aria_label=self._label(key))
        return self._control("menu", key, menu)

    def action(self, name: str, *, disabled: bool = False) -> Element:
        """A button that calls one of the page's actions."""
        caller = button(self._label(name), {name: 1}, disabled=_flag(disabled))
        return el("div.action", caller, self._help(name), id=f"control-{name}")

    def help_for(self, keys: Sequence[str]) -> Element:
        """One button that explains several controls."""
        lines = [el("span", el("b", self._label(key)), self._help_text(key)) for key in keys]
        opener = el("button.plain", self.t("control.help"), type="button", popovertarget="all-help")
        return el("div.action", opener, el("p.popover", lines, id="all-help", popover=""))

    def panel(self, main: Content, more: Content, notices: Content) -> Element:
        """It stays in sight as the page scrolls. `more` unfolds, and `notices` come last of all."""
        label = self.t("control.more")
        opener = el("button.plain.opener", label, type="button", unfolds="", aria_expanded=False)
        return el(
            "section.panel",
            el("div.main", main, opener),
            el("div.more", more),
            notices,
            id="controls",
            aria_label=self.t("control.panel"),
        )

    def _control(self, look: str, key: str, handle: Content, value: Content = None) -> Element:
        """The id lets the browser keep the element, with its focus, whatever is drawn around it."""
        name = el("div.name", el("span", self._label(key)), self._help(key), value)
        return el(f"div.control.by-{look}", name, handle, id=f"control-{key}")

    def _label(self, key: str) -> str:
        return self.t(f"control.{self.names.get(key, key)}")

    def _help(self, key: str) -> Content:
        if not self.has_help:
            return None
        label = self.t("app.help", subject=self._label(key))
        return explained(label, self._help_text(key), f"{key}-help")

    def _help_text(self, key: str) -> str:
        return self.t(f"help.{self.names.get(key, key)}")


def _options(titles: Mapping[str, str]) -> list[Element]:
    return [el("option", title, value=value) for value, title in titles.items()]


def _flag(present: bool) -> str | None:
    return "" if present else None
