"""What a chapter is given, which is the link, and what it gives back."""

from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, Literal, NamedTuple

from pydantic import Field

from rnnviz.core.draw import MAX_SEED
from rnnviz.links import Link, Stride
from rnnviz.scene.scene import Scene
from rnnviz.topics.modern.linear_attention import WriteRule
from rnnviz.ui.board import Patch
from rnnviz.ui.markup import Content

CHANGES, STAYS = 1, 2  # the options of a question that asks whether something changes
PAGE_KEYS = ("lang", "chapter", "present")  # a link's other keys belong to its chapter's figure


class LessonKeys(Link, frozen=True):
    page: ClassVar[str] = "lesson"

    chapter: int = 1  # `contents.Lesson` has its range
    present: int = Field(0, ge=0, le=1)
    example: int = Field(1, ge=1, le=5)
    layers: int = Field(2, ge=1, le=4)
    memory: Annotated[float, Stride(0.05)] = Field(0.5, ge=0, le=2)
    step: int = Field(1, ge=1, le=16)
    layer: int = Field(1, ge=1, le=4)
    dir: Literal["forward", "backward"] = "forward"
    unit: int = Field(1, ge=1, le=5)
    fold: int = Field(1, ge=0, le=1)  # only chapter 3 folds
    temperature: Annotated[float, Stride(0.05)] = Field(0.8, ge=0, le=2)
    seed: int = Field(0, ge=0, le=MAX_SEED)
    loss: int = Field(0, ge=0, le=4)  # the step that sends its loss back; 0 is all
    feed: Literal["truth", "own"] = "truth"
    length: int = Field(4, ge=2, le=12)  # tokens
    level: int = Field(2, ge=0, le=4)  # of the parallel scan
    rule: WriteRule = "add"
    difficulty: int = Field(2, ge=1, le=8)  # of parity and lookup

    @property
    def selection(self) -> dict[str, object]:
        """The selected place and unit, under Explore's keys."""
        return {"step": self.step, "layer": self.layer, "dir": self.dir, "unit": self.unit}


class Chapter(NamedTuple):
    figure: Content
    scene: Scene | None  # what the figure shows, if Explore can show it too
    facts: Mapping[str, object]  # for the gaps in the prose
    answer: int  # the right option, counted from 1
    reveal: Patch  # the link keys that show the answer, once the reader has guessed
    onward: Sequence[Link] = ()  # where to try it on other pages
    more: Content = None  # a second figure, which follows the explanation
    state: Mapping[str, object] = {}  # keys that the figure had to bring in range
    any_step: bool = False  # whether the answer's text holds whichever step is selected

    def is_revealed(self, shown: Mapping[str, object]) -> bool:
        """Whether the figure, with these keys, is the one that the answer speaks of."""
        keys = self.reveal.keys() - {"step"} if self.any_step else self.reveal.keys()
        return all(shown[key] == self.reveal[key] for key in keys)


def either_or_both(first: bool, second: bool) -> int:
    """The right option, where they are "the first", "the second" and "both"."""
    return [(True, False), (False, True), (True, True)].index((first, second)) + 1
