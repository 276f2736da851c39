"""What Write shows, against PyTorch's own modules and the public `rnnviz.write`."""

import math
import re

import numpy as np
import pytest
import torch

import rnnviz
from rnnviz.data.model_files import measured
from rnnviz.errors import RnnvizError
from rnnviz.pages.write import models, panel
from rnnviz.scene.source import Source
from rnnviz.sources import named
from rnnviz.topics.language.poems import piece, verse_lengths
from rnnviz.topics.language.views import networks, search, tokens
from rnnviz.topics.language.views.draft import Draft
from rnnviz.topics.language.views.settings import NETWORKS, Write
from rnnviz.topics.language.writing import Sample
from rnnviz.ui.cache import PLAIN
from rnnviz.ui.visit import Visit
from rnnviz.words import Words
from tests.helpers import elements, language_model, numbers, says, text_of, verdicts

pytestmark = pytest.mark.filterwarnings("ignore:The model doesn.t know")

NAMES = "anna\nbob\nemma\nolivia\nchristopher\n"


def draft(model, /, lang="en", rivals=None, **keys):
    return Draft(Words(lang), Write(**keys), Source(model), PLAIN, rivals or {})


def shipped_draft(corpus, lang="en", **keys):
    rivals = {network: named.shipped_source(f"{corpus}-{network}") for network in NETWORKS}
    return draft(rivals["lstm"].model, lang, rivals, model=f"{corpus}-lstm", **keys)


def spec_of(written):
    return tokens.view(written).body[0].attributes["spec"]


def with_class(content, tag, name):
    return [e for e in elements(content, tag) if name in e.attributes.get("class", "").split()]


@torch.no_grad()
def pytorch_scores(model, before, remembers=True):
    """Of the token that follows `before`."""
    if not before:
        return torch.tensor(model.spec.head.starts).double().add(0.01).log()
    read = before if remembers else before[-1:]
    ids = torch.tensor([model.vocabulary.rows.get(token, 0) for token in read])
    output, _ = model.rnn(model.embed(ids.view(-1, 1, 1)))
    return model.head(output[-1, 0]).double()


def log_probability(model, start, added):
    total = 0
    for n, token in enumerate(added):
        writable = pytorch_scores(model, [*start, *added[:n]])[1:]
        total += float(writable.log_softmax(0)[model.vocabulary.rows[token] - 1])
    return total


@pytest.fixture(scope="module")
def names():
    return language_model(NAMES, steps=10)


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize(("start", "temperature"), [("", 1.5), ("a画", 0.5)])
def test_the_bars_are_pytorchs_probabilities(network, start, temperature):
    model = language_model(NAMES, "text", network, steps=3)
    spec = spec_of(draft(model, text=start, temperature=temperature, length=20))
    assert "".join(spec["tokens"]) == rnnviz.write(model, start, length=20, temperature=temperature)
    assert spec["unknown"] == ([1] if start else [])
    assert spec["recurrent"] == (network != "feedforward")
    for step, candidates in enumerate(spec["candidates"]):
        place = len(start) + step
        scores = pytorch_scores(model, spec["tokens"][:place], spec["recurrent"])
        rows = [model.vocabulary.rows[token] for token in candidates]
        chances = torch.cat([torch.zeros(1), (scores[1:] / temperature).softmax(0)])
        assert spec["tokens"][place] in candidates and "<unk>" not in candidates
        assert spec["chances"][step, 0] == pytest.approx(float(chances.max()), abs=1e-5)
        np.testing.assert_allclose(spec["chances"][step, :-1], chances[rows], atol=1e-5)
        own = scores.softmax(0)[rows]
        np.testing.assert_allclose(spec["probabilities"][step, :-1], own, atol=1e-5)
    np.testing.assert_allclose(spec["chances"].sum(1), 1)


@pytest.mark.parametrize(
    ("lang", "begins"),
    [
        ("zh", "兀坐非吾昔，还家去复归。不知回首处，不识落花时。\n"),
        ("en", "ROMEO:\nWhat, was not the truth? I did not show\nHere comes a deadly senate, sir."),
    ],
)
def test_the_page_opens_on_the_sample_that_was_picked(lang, begins):
    """A model that is trained again needs another pick."""
    link = models.opened(Write(), lang)
    opening = Draft(Words(lang), link, named.shipped_source(link.model), PLAIN)
    assert "".join(opening.tokens).startswith(begins)


@pytest.mark.parametrize("keys", [{"text": "O"}, {"kept": "O"}, {"seed": 1}])
def test_a_link_that_asks_for_a_text_gets_only_the_model(keys):
    assert models.opened(Write(**keys), "en") == Write(model="shakespeare-lstm", **keys)


def test_keeping_what_was_drawn_changes_nothing_and_another_choice_branches(names):
    whole = draft(names, text="c", seed=3).tokens
    assert whole[-1] == "\n"
    for count in range(1, len(whole) + 1):
        assert draft(names, text="c", seed=3, kept="".join(whole[1:count])).tokens == whole
    branch = draft(names, text="c", seed=3, kept="vv")
    assert "".join(branch.tokens) == rnnviz.write(names, "cvv", temperature=0.8, seed=3) + "\n"
    assert draft(names, text="c", kept="\n").tokens == ["c", "\n"]
    assert draft(names, kept="anna", length=2).tokens == list("anna")


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"text": "a" * 201}, "start_long"),
        ({"text": "a" + "\u0301" * 2000}, "start_long"),
        ({"text": "a\nb"}, "write_line_end"),
        ({"kept": "a\nb"}, "write_line_end"),
        ({"kept": "画"}, "kept"),
        ({"kept": "a" * 501}, "kept"),
    ],
)
def test_what_is_past_a_limit_is_refused(names, keys, reason):
    with pytest.raises(RnnvizError) as caught:
        tokens.view(draft(names, **keys))
    assert caught.value.key == reason


def test_a_link_past_a_limit_names_the_key():
    _, refused = Write().changed({"length": 501, "beam": 6, "temperature": "nan", "step": 500})
    assert set(refused) == {"length", "beam", "temperature"}


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_each_search_shows_its_texts_log_probability(names, lang):
    body = search.view(draft(names, lang, text="a", seed=5, length=12)).body
    cards = with_class(body, "section", "rival")
    texts = [text_of(with_class(card, "p", "piece")) for card in cards]
    assert texts[0].removesuffix(" …") == rnnviz.write(names, "a", length=12, temperature=0)
    for card, text in zip(cards, texts, strict=True):
        added = text[1:-2] if text.endswith(" …") else f"{text[1:]}\n"
        (shown,) = numbers(text_of(list(elements(card, "strong"))))
        assert shown == pytest.approx(log_probability(names, "a", added), abs=0.006)

    thick = [node for node in with_class(body, "g", "node") if "best" in node.attributes["class"]]
    spelt = "".join(text_of(node.children[1]) for node in thick)
    assert spelt.removesuffix("↵") == texts[2].removesuffix(" …")
    assert numbers(text_of(thick[-1].children[2])) == [shown]


def test_the_claim_counts_the_poems_that_were_written():
    body = networks.view(shipped_draft("quatrains", text="春", seed=2)).body
    form = re.compile(r"(\w{5}，\w{5}。){2}|(\w{7}，\w{7}。){2}")
    counts = []
    for network, card in zip(NETWORKS, with_class(body, "section", "rival"), strict=True):
        poems = [button.attributes["title"] for button in elements(card, "button")]
        model = rnnviz.load(f"quatrains-{network}")
        assert poems[0] == rnnviz.write(model, "春", length=48, temperature=0.8, seed=2)
        counts.append(len(list(filter(form.fullmatch, poems))))
        perplexity = round(measured(f"quatrains-{network}")["perplexity"], 1)
        shown = [numbers(text_of(figure)) for figure in elements(card, "strong")]
        assert shown == [[counts[-1], len(poems)], [perplexity]]
    assert says(body, "write.counted", total=20, **dict(zip(NETWORKS, counts, strict=True)))
    assert verdicts(body) == ["cannot_count"] and says(body, "write.cannot_count")


def test_each_poem_has_a_button_that_prints_it():
    for card in with_class(
        networks.view(shipped_draft("quatrains", poem=17)).body, "section", "rival"
    ):
        (chosen,) = [
            each for each in elements(card, "button") if each.attributes["set"] == {"poem": 17}
        ]
        (printed,) = with_class(card, "p", "piece")
        assert re.sub(r"[0-9 …]", "", text_of(printed)) == chosen.attributes["title"]


def test_no_claim_is_made_where_the_start_has_spoilt_every_poem():
    body = networks.view(shipped_draft("quatrains", text="春。")).body
    assert says(body, "write.counted", total=20, feedforward=0, rnn=0, lstm=0)
    assert verdicts(body) == ["counted"] and not says(body, "write.cannot_count")


def test_trained_networks_show_their_held_out_perplexity():
    rivals = {}
    for loss, network in zip((3, 2, 1), NETWORKS, strict=True):
        rivals[network] = Source(language_model(NAMES, network=network))
        rivals[network].model.spec.training["held_out_loss"] = loss
    body = networks.view(draft(rivals["lstm"].model, rivals=rivals, length=5)).body
    feedforward, rnn, lstm = (round(math.exp(loss), 1) for loss in (3, 2, 1))
    assert says(body, "write.hesitates", feedforward=feedforward, rnn=rnn, lstm=lstm)


def test_a_poems_lines_are_counted_without_their_punctuation():
    assert verse_lengths("白日依山尽，黄河。。流") == [5, 2, 0, 1]
    poem = piece(list("白日，依"), Sample(list("山。"), ended=True), "verse")
    assert text_of(poem) == "2白日，2依山。"
    assert [text_of(typed) for typed in with_class(poem, "span", "typed")] == ["白日，", "依"]


def test_a_tagger_is_refused():
    with pytest.raises(RnnvizError) as caught:
        models.resolve(Visit(), "toy-zh-rnn")
    assert caught.value.key == "not_language_model"


@pytest.mark.parametrize("name", ["zh-rnn", "trained_rnn_zh_rnn_1_16_1_0.02_120_0_20", "upload"])
def test_only_a_model_with_rivals_offers_another_network(name):
    assert named.exists(name) and models.network_of(name) is None


def test_each_control_clears_only_what_no_longer_applies():
    def after(patch):
        link = Write(model="names-rnn", text="a", kept="n", step=2, other="bob", unit=7, seed=4)
        visit = Visit(link)
        visit.actions = panel.actions(visit)
        visit.change(patch)
        return visit.link.query().removeprefix("v=1&")

    assert after({"network": "lstm"}) == "model=names-lstm&text=a&seed=4&other=bob"
    assert after({"corpus": "quatrains"}) == "model=quatrains-rnn&seed=4"
    assert after({"corpus": "shakespeare"}) == "model=shakespeare-rnn&text=ROMEO%3A&seed=4"
    assert after({"text": "e"}) == "model=names-rnn&text=e&seed=4&step=1&other=bob&unit=7"
    assert after({"seed": 5}) == "model=names-rnn&text=a&seed=5&other=bob&unit=7"
    assert after({"corpus": "names"}) == after({"corpus": "../x"}) == after({})


@pytest.mark.parametrize(("rnn", "verdict"), [(8.0, "hesitates"), (30.0, "no_gain")])
def test_memory_is_praised_only_where_it_helps(names, rnn, verdict):
    perplexities = {"feedforward": 12.0, "rnn": rnn, "lstm": 7.0}
    claim = networks._perplexity_claim(draft(names), perplexities)
    assert verdicts(claim) == [verdict] and says(claim, f"write.{verdict}", **perplexities)
