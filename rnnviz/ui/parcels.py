"""The large parts of a page, which travel once.

A parcel is one series of a chart, or all the data of another figure. It is named after its content,
and the page has that name in its place. Each message of the board lists the parcels that it holds,
and the answer leaves those out. So a selection does not send its charts again, and nothing is
assumed of a message that may have been lost. `hosts/connection.js` puts the parcels back.
"""

import hashlib
import pickle
from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

import numpy as np

from rnnviz.ui.cache import remember
from rnnviz.ui.charts import rounding
from rnnviz.ui.markup import Element, to_json

_LEAST_NUMBERS = 1000  # in a parcel's longest array. Fewer stay in the page.


class Parcels:
    """Those of one page, for a board that holds the ones with the names `held`."""

    def __init__(self, held: Collection[str]) -> None:
        self._held = held
        self.by_name: dict[str, Mapping[str, object] | None] = {}  # None for one that it holds

    def take_from(self, content: list[Element | str]) -> list[Element | str]:
        """The content with a name in each parcel's place."""
        rest = []
        for part in content:
            if isinstance(part, Element):
                tag, attributes, children = part
                if "spec" in attributes:
                    attributes = attributes | {"spec": self._spec(tag, attributes["spec"])}
                if tag != "table":  # it holds no figure, and most of a page's elements
                    part = Element(tag, attributes, self.take_from(children))
            rest.append(part)
        return rest

    def _spec(self, tag: str, spec: dict[str, Any]) -> Mapping[str, object]:
        if tag != "rv-plot":
            return self._take(spec)
        dropped = rounding.dropped_digits(spec)
        return spec | {"data": [self._take(series, dropped) for series in spec["data"]]}

    def _take(self, data: dict[str, Any], dropped_digits: int = 0) -> Mapping[str, object]:
        sizes = [value.size for value in data.values() if isinstance(value, np.ndarray)]
        if max(sizes, default=0) < _LEAST_NUMBERS:
            return data
        name = hashlib.sha256(pickle.dumps((data, dropped_digits), protocol=5)).hexdigest()
        if name in self._held:
            self.by_name[name] = None
        elif dropped_digits:
            make = partial(rounding.rounded, data, dropped_digits)
            self.by_name[name] = remember(name, make, lambda series: len(to_json(series)))
        else:
            self.by_name[name] = data
        return {"parcel": name}
