"""A translator in Explore: its views, its file and its script."""

import runpy

import pytest
import torch

import rnnviz
from rnnviz import views
from rnnviz.data import model_files
from rnnviz.pages.explore import downloads, offline
from rnnviz.pages.explore.body import show
from rnnviz.scene.settings import Settings
from rnnviz.scene.source import Source
from rnnviz.sources.scenes import make_scene
from rnnviz.topics.translation.model import translate
from rnnviz.training.task import Recipe
from rnnviz.ui.markup import flatten, to_json
from rnnviz.words import Words
from tests.helpers import charts, close, refusal, says
from tests.runs import built_in_task

TEXT = "27182818"


def scene_of(model, lang="en", **keys):
    settings = Settings(model="upload", text=TEXT).replace(**keys)
    return make_scene(settings, Words(lang), Source(model))


def untrained(network, cell, layers, hidden):
    task = built_in_task("translate", "digits")
    recipe = Recipe(cell, layers, hidden, 1, 0.1, 0, 0)
    return task.initial_model(task.spec(task.network(network), recipe), 0)


MODELS = {
    "attention": lambda: model_files.shipped("toy-digits-attention"),
    "bottleneck": lambda: model_files.shipped("toy-digits-bottleneck"),
    "deep": lambda: untrained("attention", "gru", 2, 5),
    "no module": lambda: untrained("attention", "mingru", 2, 9),
    "no module, printed": lambda: untrained("bottleneck", "mingru", 1, 2),
    "printed": lambda: untrained("attention", "rnn", 1, 2),  # its script needs no file
}


@pytest.fixture(params=MODELS)
def model(request):
    return MODELS[request.param]()


def test_every_view_draws_or_says_why_not(model):
    for view in views.VIEW_NAMES:
        content = flatten(show(scene_of(model, view=view)))
        assert says(content, "explore.encoder")
        assert ("alert" in to_json(content)) == (view == "learning")
    assert says(show(scene_of(model, view="learning")), "error.learning_decoder")


def test_the_decoder_follows_a_change_to_the_encoder():
    model = model_files.shipped("toy-digits-attention")
    shown = show(scene_of(model))
    assert says(shown, "translate.wrote", text="81828172")
    close(charts(shown)["alignment"]["data"][0]["z"].T, translate(model, list(TEXT)).weights)
    assert not says(show(scene_of(model, memory=0)), "translate.wrote", text="81828172")


@pytest.mark.parametrize(("view", "said"), [("network", "81828172"), ("learning", "Translate")])
def test_the_offline_page_says_the_same(view, said):
    page = offline.page(scene_of(model_files.shipped("toy-digits-attention"), view=view)).decode()
    assert said in page.partition('id="data"')[2].partition("</script>")[0]


def test_its_download_opens_again(model):
    _, data = downloads.file(scene_of(model), "model")
    again = model_files.from_bytes(data)
    assert again.spec == model.spec
    torch.testing.assert_close(again.state_dict(), model.state_dict())
    assert rnnviz.trace(again, TEXT).classes is None  # the encoder alone chooses nothing


@pytest.mark.parametrize("form", ["equations", "module"])
def test_its_script_writes_the_same(model, form, tmp_path, monkeypatch):
    scene = scene_of(model, form=form)
    for kind in ("py", "weights"):
        name, data = downloads.file(scene, kind)
        (tmp_path / name).write_bytes(data)
    monkeypatch.chdir(tmp_path)
    try:
        found = runpy.run_path("rnnviz_network.py")
    finally:
        torch.set_default_dtype(torch.float32)
    translation = translate(model, list(TEXT))
    assert found["written"] == translation.written
    close(found["S"][0].detach(), translation.decoder_states[-1])
    close(found["scores"].softmax(1).max().item(), translation.probabilities[-1])


@pytest.mark.parametrize("change", ['"bidirectional":true', '"kind":"feedforward"'])
def test_a_file_whose_encoder_has_no_one_last_state_is_refused(change):
    entry = model_files.read_entry(model_files.SHIPPED["toy-digits-attention"].read_bytes())
    usual = '"bidirectional":false' if "true" in change else '"kind":"recurrent"'
    with refusal("damaged"):
        model_files.read_spec(entry.replace(usual, change))
