import io

import safetensors.torch
import torch
from playwright.sync_api import expect
from torch import nn

import rnnviz
from rnnviz.scene.settings import Settings
from scripts.harness import settle
from tests.browser.hands import click, download, files, own, readout, states, upload
from tests.helpers import close, scene


def shown_states(page):
    expect(page.locator("#view-network .cell.state").first).to_be_visible()
    settle(page)
    return states(page)


def test_files_out_and_back_in(visit, tmp_path):
    keys = {
        "text": "</script> <b> $1",
        "split": "spaces",
        "cell": "gru",
        "bi": 1,
        "memory": 0.5,
        "edits": "hh1f_1_z1_2",
    }
    page, trace = visit(view="pytorch", **keys), scene(**keys).trace
    assert [cell.get_attribute("data-cell") for cell in page.locator(".cell.final").all()] == [
        "0,1,0",
        "0,0,2",
    ]
    assert download(page, ".py", tmp_path).read_text("utf-8") == page.locator("pre").text_content()
    files(page)
    model = download(page, "Model file", tmp_path)
    close(rnnviz.trace(rnnviz.load(model), trace.tokens).output, trace.output)
    click(page, "Network")
    files(page)
    offline = visit(url=download(page, "Offline page", tmp_path).as_uri(), leaving=page)
    assert own(offline, ".word").all_text_contents() == trace.tokens
    own(offline, "[data-cell='0,1,1'].cell").click()
    close(readout(offline), trace["h"][0, 1, 1], 5e-5)
    expect(offline.locator("h2:visible")).to_have_text(
        "The sums at step 2, “<b>” · bidirectional GRU"
    )
    page = visit(model="upload", text=keys["text"], split="spaces", leaving=offline)
    upload(page, "model", model.name, model.read_bytes())
    close(shown_states(page), trace["h"][0, 0])


def test_a_time_series_model_opens_in_every_view_and_outlives_bad_files(visit):
    net = nn.ModuleDict({"a": nn.GRU(5, 2), "b": nn.RNN(2, 3, 2, nonlinearity="relu")}).double()
    page, x = visit(model="upload"), torch.tensor([[0.5, 1], [-1, 2], [3, 0]], dtype=torch.float64)
    upload(page, "model", "net.safetensors", good := safetensors.torch.save(net.state_dict()))
    page.get_by_label("Module").select_option("b.")
    click(page, "ReLU")
    upload(page, "input", "x.csv", b"day;u;v\nMon;0,5;1\nTue;-1;2\nWed;3;0\n")
    close(shown_states(page), net["b"](x)[0])
    torch.save(net.state_dict(), pickled := io.BytesIO())
    for data, message in [(pickled.getvalue(), "pickle"), (good[:-9], "cut short")]:
        upload(page, "model", "bad", data)
        expect(page.get_by_role("alert")).to_contain_text(message)
        close(shown_states(page), net["b"](x)[0])
    for view in Settings.options("view"):
        page.locator(".rv").evaluate("(root, view) => root.board.set({ view })", view)
        settle(page)
        expect(page.locator("[id^=view-] p.point").first).to_be_visible()
    upload(page, "input", "long.csv", b"0.5,1\n" * 300)
    page.locator(".rv").evaluate("root => root.board.set({ view: 'network' })")
    page.locator("select[bind=stretch]").select_option(label="151–300")
    expect(page.locator("#diagram .cell.given").last).to_contain_text("X300")
    page = visit(url=page.url, leaving=page)
    expect(page.get_by_text("ask its sender for the file")).to_be_visible()


def test_a_model_with_an_embedding(visit):
    net = nn.ModuleDict({"embedding": nn.Embedding(3, 4), "lstm": nn.LSTM(4, 2)}).double()
    page = visit(model="upload")
    upload(page, "model", "net.safetensors", safetensors.torch.save(net.state_dict()))
    upload(page, "input", "vocabulary.txt", "画\n我\n在\n".encode())
    close(shown_states(page), net["lstm"](net["embedding"](torch.tensor([1, 2, 0, 0])))[0])
