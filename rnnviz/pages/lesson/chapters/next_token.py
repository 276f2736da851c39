"""A language model predicts the next token, and does so better with a memory."""

from functools import lru_cache

from torch import Tensor

from rnnviz.core.trace import array
from rnnviz.data.model_files import measured, shipped
from rnnviz.pages.lesson.chapter import Chapter, LessonKeys, either_or_both
from rnnviz.pages.lesson.writers import TEXT, likeliest, writer_name
from rnnviz.topics.language.prediction import scores_along
from rnnviz.topics.language.views.settings import Write
from rnnviz.topics.tasks import Training
from rnnviz.ui.charts.curves import role
from rnnviz.ui.markup import Content, el, number, say, share_text
from rnnviz.ui.parts import chips, grid
from rnnviz.words import Words

_ASKED_STEP = 11  # only the text's last token is still to come
_NETWORKS = ("feedforward", "lstm")
_SURE = 0.5  # a probability


def build(t: Words, link: LessonKeys) -> Chapter:
    lang = t.examples
    text = TEXT[lang]
    step = min(link.step, _ASKED_STEP)
    cards = [_expectation(t, network, step) for network in _NETWORKS]
    figure = [chips(t("lesson.read_so_far"), list(text[:-1])), grid(cards)]

    facts: dict[str, object] = {"read": text[:-1], "before": text[-2], "next": text[-1]}
    is_sure = []  # whether each network expects the text's last token
    for network in _NETWORKS:
        name = writer_name(lang, network)
        came = shipped(name).spec.classes.index(text[-1])
        p = _along_text(lang, network)[_ASKED_STEP, came].item()
        facts[network] = share_text(p)
        facts[f"{network}_perplexity"] = number(measured(name)["perplexity"], 1)
        is_sure.append(p > _SURE)
    answer = either_or_both(*is_sure)
    onward = [Training(task="next"), Write(model=writer_name(lang), view="surprise", other=text)]
    return Chapter(figure, None, facts, answer, {"step": _ASKED_STEP}, onward, state={"step": step})


@lru_cache
def _along_text(lang: str, network: str) -> Tensor:
    """[tokens + 1, classes]. Row i has the probabilities of what follows the first i tokens."""
    model = shipped(writer_name(lang, network))
    return scores_along(model, TEXT[lang]).double().softmax(-1)


def _expectation(t: Words, network: str, step: int) -> Content:
    lang = t.examples
    text = TEXT[lang]
    classes = shipped(writer_name(lang, network)).spec.classes
    seen = text[step - 1] if network == "feedforward" else text[:step]
    p = array(_along_text(lang, network)[step])
    return el(
        f"section.card.rival.{role(network)}",
        el("h2", t(f"network.{network}")),
        el("p", say(t, f"lesson.knows_{network}", seen=seen)),
        likeliest(t, classes, p, came=text[step]),
    )
