"""What several chapters show: sentences in pairs, one pair a language, and their scenes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rnnviz.arrays import Array
from rnnviz.core.trace import array
from rnnviz.data.migrations import lesson_example
from rnnviz.pages.lesson.chapter import LessonKeys
from rnnviz.scene.scene import Scene
from rnnviz.scene.settings import Settings
from rnnviz.sources.named import link_scene
from rnnviz.topics.backprop.exercise import exercise_of
from rnnviz.topics.backprop.flow import sizes
from rnnviz.topics.states.arithmetic import opening_states
from rnnviz.topics.states.network_view import glosses
from rnnviz.ui.board import Patch
from rnnviz.ui.controls import Controls
from rnnviz.ui.diagram import diagram
from rnnviz.ui.markup import Content, Element
from rnnviz.ui.parts import choice
from rnnviz.words import Words

PAINTING = "我在画画"
FISHING = "we fish for fish"
# One word is a noun in the first sentence and a verb in the second. The clue is before or after it.
CLUE_BEFORE = {"zh": ("我在看画", PAINTING), "en": ("we read a book", "we book a room")}
CLUE_AFTER = {"zh": ("画很美", "画一只猫"), "en": ("water is cheap", "water the plants")}
ONCE_AND_TWICE = {"zh": (PAINTING, PAINTING * 2), "en": (FISHING, f"{FISHING} {FISHING}")}

LEARNING = {"view": "learning", "target": "next"}  # a network is to predict each next token
SHORT, LONG = 4, 12  # tokens, in an input whose length the reader sets

# For each reader, the pairs on offer, and the `example` that a link has for each sentence.
# The default, 1, is in the reader's language. Released links fix the rest.
_OFFERED = {
    "zh": {"zh": (1, 2)},
    "en": {"en": (1, 4), "zh": (5, 2)},
}


class Example(NamedTuple):
    lang: str
    pair: tuple[str, str]
    text: str  # the chosen one of the pair
    control: Content
    second: Patch  # the link keys that choose the second of the pair

    @property
    def so_far(self) -> tuple[str, ...]:
        """The first sentence stays in sight beside the second."""
        return self.pair[: self.pair.index(self.text) + 1]


def example(t: Words, link: LessonKeys, pairs: Mapping[str, tuple[str, str]]) -> Example:
    """The chosen sentence. The English lesson offers the Chinese ones too."""
    offered = _OFFERED[t.examples]
    sentences: dict[int, str] = {}
    for lang, numbers in offered.items():
        sentences.update(zip(numbers, pairs[lang], strict=True))
    control = choice(t("control.text"), "example", sentences, "pills")
    chosen = lesson_example(link.example, t.examples)
    lang = next(lang for lang, numbers in offered.items() if chosen in numbers)
    return Example(lang, pairs[lang], sentences[chosen], control, {"example": offered[lang][1]})


def length_slider(t: Words, link: LessonKeys) -> Content:
    return Controls(t, link, names={"length": "input_length"}).slider("length")


def scene_of(t: Words, text: str, also: Sequence[str] = (), /, **keys: object) -> Scene:
    """What Explore shows for this text and these link keys. `also` adds to the vocabulary."""
    return link_scene(Settings().replace(text=text, **keys), t, tuple(also))


def network_diagram(scene: Scene, *, brief: bool = True) -> Element:
    """A click on a state opens its sum."""
    drawn = diagram(scene.t, scene.trace, brief=brief, glosses=glosses(scene))
    return opening_states(drawn, scene)


def gradient_sizes(scene: Scene) -> Array:
    """The length of each state's gradient."""
    return array(sizes(exercise_of(scene).gradient()["h"][0, 0]))
