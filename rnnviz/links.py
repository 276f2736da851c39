"""A page's state is its link.

The fields of a `Link` class give each key its type, range and default.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Literal, Self, get_args
from urllib.parse import urlencode

from pydantic import BaseModel, ValidationError
from pydantic_core.core_schema import CoreSchema, literal_schema

VERSION = 1


@dataclass(frozen=True)
class Stride:
    """In a field's annotation: how far its slider moves at a time. A link may hold any value."""

    size: float


@dataclass(frozen=True)
class OneOf:
    """In a field's annotation: the values that it may take, where a registry names them."""

    names: Collection[str]

    def __get_pydantic_core_schema__(self, _type: object, _handler: object) -> CoreSchema:
        return literal_schema(list(self.names))


class Link(BaseModel, frozen=True, allow_inf_nan=False):
    page: ClassVar[str] = ""

    lang: Literal["", "zh", "en"] = ""  # empty follows the browser

    def changed(self, values: Mapping[str, object]) -> tuple[Self, list[str]]:
        """A link with the valid values applied, and the keys whose value was refused.

        Unknown keys are ignored.
        """
        known = {key: value for key, value in values.items() if key in type(self).model_fields}
        try:
            return self.replace(**known), []
        except ValidationError as error:
            faulty_keys = [str(fault["loc"][0]) for fault in error.errors()]
        refused = list(dict.fromkeys(faulty_keys))  # each key once, in order
        accepted = {key: value for key, value in known.items() if key not in refused}
        link, _ = self.changed(accepted)
        return link, refused

    def replace(self, **values: object) -> Self:
        """A copy with these values. Raises `ValidationError` if one is not valid."""
        return self.model_validate(self.__dict__ | values)

    def params(self) -> dict[str, str]:
        """The link's keys: the version, and whatever differs from its default."""
        return {"v": str(VERSION)} | self._non_defaults()

    def unlinked(self) -> dict[str, str]:
        """What `params` leaves out of the address, though it differs from its default."""
        linked = self.params()
        return {key: text for key, text in self._non_defaults().items() if key not in linked}

    def default(self, key: str) -> object:
        """What a key stands for when this link leaves it out."""
        return _defaults(type(self))[key]

    def _non_defaults(self) -> dict[str, str]:
        return {key: _as_text(value) for key, value in self if value != self.default(key)}

    def query(self) -> str:
        return urlencode(self.params())

    @classmethod
    def bounds(cls, key: str) -> tuple[Any, Any]:
        """The least and the greatest value of a numeric key."""
        rules = cls.model_fields[key].metadata
        low = next(rule.ge for rule in rules if hasattr(rule, "ge"))
        high = next(rule.le for rule in rules if hasattr(rule, "le"))
        return low, high

    @classmethod
    def stride(cls, key: str) -> float:
        """How far a numeric key's slider moves at a time."""
        rules = cls.model_fields[key].metadata
        return next((rule.size for rule in rules if isinstance(rule, Stride)), 1)

    @classmethod
    def options(cls, key: str) -> tuple[str, ...]:
        """The values of a key that is a choice."""
        field = cls.model_fields[key]
        registered = (tuple(rule.names) for rule in field.metadata if isinstance(rule, OneOf))
        return next(registered, get_args(field.annotation))


@cache
def _defaults(kind: type[Link]) -> dict[str, object]:
    return {key: field.default for key, field in kind.model_fields.items()}


def _as_text(value: object) -> str:
    """A value as a link writes it: 2.0 is "2"."""
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return str(value)
