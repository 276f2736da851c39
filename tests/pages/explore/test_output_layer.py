"""State dicts shaped like other people's, against the modules that they came from."""

import json
from pathlib import Path

import pytest
import safetensors.torch
import torch
from torch import nn

import rnnviz
from rnnviz import views
from rnnviz.bridge.scripts.script import Script
from rnnviz.data import model_files
from rnnviz.pages.explore import downloads, upload_card
from rnnviz.pages.explore.body import show
from rnnviz.pages.write import models
from rnnviz.scene.parts import sentence_box
from rnnviz.sources import upload
from rnnviz.topics.backprop.exercise import exercise_of
from rnnviz.topics.states.headline import headline
from rnnviz.topics.states.network_view import heatmap, marked_diagram
from tests.helpers import charts, close, elements, numbers, refusal, says, text_of, verdicts
from tests.pages.explore.test_upload import card, opened, scene_of

WORDS = b"<unk>\nthe\nfilm\nis\ngood\nnot\nbad"
TEXT, IDS = "the film is not the bad", torch.tensor([1, 2, 3, 5, 1, 6])
WAVE = torch.sin(torch.arange(20, dtype=torch.float64) * torch.pi / 6).round(decimals=6)[:, None]


@pytest.fixture(autouse=True)
def seeded_in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)


def net_of(**modules):
    return nn.ModuleDict(modules).double().requires_grad_(False)


def uploaded(net, given, under="", without=(), **answers):
    tensors = {under + k: v.clone() for k, v in net.state_dict().items() if k not in without}
    visit = opened(safetensors.torch.save(tensors), text=TEXT)
    for key, answer in answers.items():
        visit.change({key: answer})
    upload.take_input(visit, "input.txt", given)
    assert not visit.faults
    return visit


def word_model(*, tied=False, bias=True):
    net = net_of(encoder=nn.Embedding(7, 4), rnn=nn.LSTM(4, 4, 2), decoder=nn.Linear(4, 7, bias))
    if tied:
        net.decoder.weight = net.encoder.weight
    return net, net.decoder(net.rnn(net.encoder(IDS))[0]).softmax(-1)


def forecaster(**answers):
    net = net_of(lstm1=nn.LSTMCell(1, 5), lstm2=nn.LSTMCell(5, 5), linear=nn.Linear(5, 1))
    first = second = None
    outputs = []
    for x in WAVE:
        first = net.lstm1(x, first)
        second = net.lstm2(first[0], second)
        outputs.append(net.linear(second[0]))
    table = "y\n" + "\n".join(map(str, WAVE[:, 0].tolist()))
    return uploaded(net, table.encode(), **({"head_reads": "steps"} | answers)), torch.stack(
        outputs
    )


def sentiment(outputs=2, **answers):
    rnn = nn.GRU(3, 4, 2, bidirectional=True)
    net = net_of(embedding=nn.Embedding(7, 3), rnn=rnn, fc=nn.Linear(8, outputs))
    output, h_n = net.rnn(net.embedding(IDS))
    scores = {"ends": net.fc(torch.cat([h_n[-2], h_n[-1]])), "last": net.fc(output[-1])}
    scores["mean"] = net.fc(output.mean(0))
    return uploaded(net, WORDS, "model._orig_mod.", **answers), scores


def exported(scene, form="module"):
    script = Script(scene.t, scene.model, scene.trace)
    if script.needs_file:
        Path(script.file_name).write_bytes(script.weights())
    names = {}
    try:
        exec(script.text(form), names)
    finally:
        torch.set_default_dtype(torch.float32)
    return names


def reopened(scene):
    return model_files.from_bytes(downloads.file(scene, "model")[1])


@pytest.mark.parametrize(
    ("tied", "bias", "without", "feed"),
    [
        (False, True, (), "encoder.weight"),
        (False, False, (), "encoder.weight"),
        (True, True, (), "encoder.weight"),
        (True, True, (), "decoder.weight"),
        (True, False, (), "encoder.weight"),
        (True, True, ("decoder.weight",), "encoder.weight"),
        (True, True, ("encoder.weight",), "decoder.weight"),
    ],
)
def test_a_word_model_predicts_as_its_module_does(tied, bias, without, feed):
    net, expected = word_model(tied=tied, bias=bias)
    visit = uploaded(net, WORDS, without=without, feed=feed)
    scene = scene_of(visit)
    close(scene.trace.probabilities, expected)
    close(exported(scene)["probabilities"], expected)
    assert scene.trace.classes == WORDS.decode().split() and scene.spec.is_tied == tied
    assert verdicts(headline(scene)) in (["predicted"], ["predicted_alike"])
    assert "Not used" not in card(visit)
    assert exercise_of(scene).losses[0] == pytest.approx(-expected[0, 2].log())
    assert reopened(scene).spec == scene.spec


def character_model(text):
    characters = sorted(set(text))
    size = len(characters)
    net = net_of(embed=nn.Embedding(size, 3), rnn=nn.LSTM(3, 4), fc=nn.Linear(4, size))
    ids = torch.tensor([characters.index(character) for character in text])
    visit = uploaded(net, json.dumps(characters).encode())
    visit.change({"text": text})
    return visit, net.fc(net.rnn(net.embed(ids))[0]).softmax(-1)


@pytest.mark.parametrize("text", ["to be ", " to  be", "to\nbe\n\n", "a\tb c", "नमस्ते जी"])
def test_a_character_model_reads_the_text_as_typed(text):
    visit, expected = character_model(text)
    scene = scene_of(visit)
    close(scene.trace.probabilities, expected)
    close(rnnviz.trace(reopened(scene), text).probabilities, expected)
    assert elements(sentence_box("", "text", scene.spec), "textarea")


def test_the_owner_of_a_state_dict_hears_why_it_cannot_write():
    visit, _ = character_model("to be")
    with refusal("state_dict_writer"):
        models.resolve(visit, "upload")
    with refusal("state_dict_writer"):
        rnnviz.write(reopened(scene_of(visit)), "to")


def test_the_output_layer_can_be_switched_off():
    visit = uploaded(word_model()[0], WORDS, feed="encoder.weight", head=":none")
    assert scene_of(visit).trace.head is None
    assert "Not used: decoder.bias, decoder.weight" in card(visit)


def test_stacked_cells_forecast_as_their_loop_does():
    visit, expected = forecaster()
    scene = scene_of(visit)
    assert upload_card.state(visit)["prefix"] == "lstm1 → lstm2" and "Not used" not in card(visit)
    assert scene.trace.classes is scene.trace.probabilities is scene.trace.tags is None
    given, answered = charts(heatmap(scene))["series-lines"]["data"]
    close(torch.tensor(given["y"]), WAVE[:, 0])
    close(torch.tensor(answered["y"]), expected[:, 0])
    close(exported(scene, "equations")["values"], expected)
    close(reopened(scene)(WAVE[:, None])[:, 0], expected)


@pytest.mark.parametrize(
    ("name", "outputs", "kind"),
    [
        ("fc", 1, "numbers"),
        ("fc", 12, "numbers"),
        ("classifier", 1, "classes"),
        ("hidden2tag", 3, "classes"),
    ],
)
def test_a_series_gives_numbers_unless_its_layer_is_named_for_classes(name, outputs, kind):
    net = net_of(gru=nn.GRU(1, 4), **{name: nn.Linear(4, outputs)})
    state = upload_card.state(uploaded(net, b"0.5\n1\n2"))
    assert (state["head_kind"], state["head_reads"]) == (kind, "")


def test_there_is_no_answer_until_it_is_known_which_states_give_it():
    visit, _ = sentiment()
    assert scene_of(visit).trace.head is None and says(card(visit), "head.need_reads")


def test_a_lower_cell_alone_gets_no_output_layer():
    visit, _ = forecaster()
    visit.change({"prefix": "lstm1."})
    assert scene_of(visit).trace.head is None and "lstm2.weight_ih" in card(visit)


@pytest.mark.parametrize("reads", ["ends", "last", "mean"])
def test_a_classifier_answers_once(reads):
    visit, scores = sentiment(head_reads=reads, head_names=" bad，good, ")
    scene = scene_of(visit)
    answer = ["bad", "good"][scores[reads].argmax()]
    close(scene.trace.probabilities[-1], scores[reads].softmax(0))
    close(reopened(scene)(scene.trace.inputs[:, None])[-1, 0], scores[reads])
    assert exported(scene)["answer"] == answer and f"“{answer}”" in text_of(headline(scene))
    earlier = "→" if reads == "mean" else ""
    assert marked_diagram(scene).attributes["spec"]["tags"] == [earlier] * 5 + [answer]
    assert exercise_of(scene).targets.steps == [5]
    assert says(headline(scene), "headline.ends") == (reads == "ends")


def test_a_single_output_is_a_logit_and_names_must_fit():
    visit, scores = sentiment(outputs=1, head_reads="ends", head_names="a, b, c")
    trace = scene_of(visit).trace
    close(trace.probabilities[-1, 1:], scores["ends"].sigmoid())
    assert trace.classes == ["0", "1"] and "Give 2 different names" in card(visit)


@pytest.mark.parametrize(
    ("layers", "said"),
    [
        ([nn.Linear(4, 6), nn.ReLU(), nn.Linear(6, 2)], "fc.0.weight seems to feed fc.2.weight"),
        ([nn.Linear(4, 4), nn.ReLU(), nn.Linear(4, 2)], "fc.0.weight seems to feed fc.2.weight"),
        ([nn.LayerNorm(4), nn.Linear(4, 2)], "Not used: fc.0.bias, fc.0.weight"),
        ([nn.Linear(4, 5000)], "the limit here is 4096"),
    ],
)
def test_a_head_that_cannot_be_shown_is_left_out_and_named(layers, said):
    net = net_of(embed=nn.Embedding(7, 3), rnn=nn.GRU(3, 4), fc=nn.Sequential(*layers))
    visit = uploaded(net, WORDS)
    assert scene_of(visit).trace.head is None and said in card(visit)


@pytest.mark.parametrize(
    ("layer", "said"),
    [("fc.0.weight", "fc.2.weight comes after"), ("fc.2.weight", "fc.0.weight comes before")],
)
def test_one_layer_of_an_mlp_comes_with_a_warning(layer, said):
    fc = nn.Sequential(nn.Linear(4, 4), nn.ReLU(), nn.Linear(4, 2))
    net = net_of(embed=nn.Embedding(7, 3), rnn=nn.GRU(3, 4), fc=fc)
    assert said in card(uploaded(net, WORDS, head=layer, head_reads="last"))


def test_a_tagger_answers_at_every_step():
    net = net_of(embed=nn.Embedding(7, 5), lstm=nn.LSTM(5, 4), hidden2tag=nn.Linear(4, 3))
    scene = scene_of(uploaded(net, WORDS, head_reads="steps"))
    expected = net.hidden2tag(net.lstm(net.embed(IDS))[0]).argmax(1)
    assert marked_diagram(scene).attributes["spec"]["tags"] == [str(n) for n in expected.tolist()]


def test_the_headline_of_a_series_gives_the_forecast_and_two_steps_at_one_height():
    visit, expected = forecaster()
    scene = scene_of(visit)
    forecast, a, b, first, second, *_, apart, _ = numbers(text_of(headline(scene)))
    assert forecast == pytest.approx(float(expected[-1]), abs=1e-3)
    a, b = int(a) - 1, int(b) - 1
    assert a != b and [first, second] == pytest.approx(WAVE[[a, b], 0].tolist(), abs=1e-3)
    assert first == second
    assert apart == pytest.approx(
        float(scene.trace.output[a].dist(scene.trace.output[b])), abs=1e-3
    )


@pytest.mark.parametrize("view", views.VIEW_NAMES)
def test_no_view_of_a_series_speaks_of_tokens(view):
    visit, _ = forecaster()
    visit.change({"view": view})
    shown = show(scene_of(visit))
    code = "".join(text_of(listing) for listing in elements(shown, "pre"))
    said = text_of(shown).replace(code, "") + str([c["layout"] for c in charts(shown).values()])
    assert "token" not in said.lower() and "sentence" not in said.lower()
    assert not [p for p in elements(shown, "p") if p.attributes.get("role") == "alert"]


def test_after_descent_a_forecaster_downloads_with_the_head_that_learned():
    visit, _ = forecaster()
    visit.change({"descent": "2x1"})
    assert reopened(scene_of(visit)).spec.classes == ["A", "B"]


@pytest.mark.parametrize("horizon", [3, 12])
def test_a_forecast_of_several_steps_is_drawn_in_its_order(horizon):
    net = net_of(gru=nn.GRU(1, 4), fc=nn.Linear(4, horizon))
    table = "\n".join(map(str, WAVE[:, 0].tolist()))
    drawn = charts(heatmap(scene_of(uploaded(net, table.encode(), head_reads="last"))))
    (line,) = drawn["series-answer"]["data"]
    close(torch.tensor(line["y"]), net.fc(net.gru(WAVE)[0][-1]))
    assert list(line["x"]) == list(range(horizon))
    assert len(drawn["series-lines"]["data"]) == 1 and "output-series" not in drawn
