"""The link keys of Write."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from rnnviz.core.draw import MAX_SEED
from rnnviz.core.spec import MAX_HIDDEN, MAX_LAYERS
from rnnviz.data.model_files import SHIPPED
from rnnviz.links import Stride
from rnnviz.scene.settings import MAX_CHARACTERS, TextLink
from rnnviz.topics.language.task import Language

CORPORA = ("quatrains", "names", "shakespeare")
NETWORKS = Language.network_names()
MAX_START = 200  # tokens
MAX_LENGTH = 500  # tokens that are written after the start
MAX_BEAM = 5
POEMS = 20  # that each of the three networks writes
MAX_PASTED = 1000  # characters
MAX_OFF = 64  # units

_UNITS = rf"^(([1-9]_)?[1-9][0-9]{{0,2}}( |$)){{0,{MAX_OFF}}}$"  # such as "7 40 2_7"
OF_THE_TEXT = ("other", "token", "start", "end")  # keys that another corpus clears
OF_THE_MODEL = ("quantity", "layer", "unit", "off")  # and those that any other model does


class Write(TextLink, frozen=True):
    page: ClassVar[str] = "write"

    # What is written
    model: str = Field("", max_length=200)  # empty becomes the reader's: poems, or Shakespeare
    text: str = ""  # the start
    kept: str = Field("", max_length=MAX_CHARACTERS)  # follows the start, and is not drawn
    temperature: Annotated[float, Stride(0.05)] = Field(0.8, ge=0, le=2)
    seed: int = Field(0, ge=0, le=MAX_SEED)
    length: int = Field(120, ge=1, le=MAX_LENGTH)
    # What is shown
    view: Literal["tokens", "networks", "search", "surprise", "units"] = "tokens"  # the tab
    step: int = Field(0, ge=0, le=MAX_LENGTH)  # counts from the start's end. 0 plays them all.
    written: int = Field(0, ge=0, le=MAX_LENGTH)  # tokens in sight, if that is more than `step`
    beam: int = Field(3, ge=1, le=MAX_BEAM)
    poem: int = Field(1, ge=1, le=POEMS)  # the one that is printed
    # Surprise and Units
    other: str | None = None  # the text that they look into. None is the model's own.
    token: int = Field(0, ge=0, le=MAX_PASTED + 1)  # 0 is the most surprising
    start: int = Field(0, ge=0, le=MAX_PASTED + 1)  # of the marked span, from 1. 0 is no span.
    end: int = Field(0, ge=0, le=MAX_PASTED + 1)
    quantity: str = Field("h", pattern="^[a-z]$")  # a letter that the cell lacks shows H
    layer: int = Field(1, ge=1, le=MAX_LAYERS)
    unit: int = Field(0, ge=0, le=MAX_HIDDEN)  # 0 is the best match, wherever it is
    off: str | None = Field(None, pattern=_UNITS)  # None is the best at tracking the line


def corpus_of(name: str) -> str | None:
    """What a shipped language model was trained on. None for any other model."""
    corpus, _, _ = name.partition("-")
    return corpus if name in SHIPPED and corpus in CORPORA else None
