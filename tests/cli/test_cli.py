import errno
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import conllu
import pytest
import torch
from click.testing import CliRunner

import rnnviz
from rnnviz.cli import main
from rnnviz.cli.output import save
from rnnviz.topics.tagging.predict import MAX_LINE
from tests.helpers import CASES

DATA = CASES / "labelled"
COMMAND = [sys.executable, "-c", "from rnnviz.cli import main; main()"]


def run(*arguments, **env):
    return CliRunner().invoke(
        main, [str(a) for a in arguments], env={"LC_ALL": "C"} | env, catch_exceptions=False
    )


def test_help_does_not_import_torch():
    code = """
import sys, rnnviz.cli
rnnviz.cli.main(["--help"], standalone_mode=False)
print("torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("False\n")


@pytest.mark.parametrize(
    "flags", ["--bi", "--bi --cell lstm --reading chinese", "--window 1 --embedding 8 --half"]
)
def test_train_then_score(tmp_path, flags):
    out = tmp_path / "m"
    assert (
        run(
            "train",
            DATA / "table-gbk.csv",
            "--encoding",
            "gbk",
            "--out",
            out,
            "--steps",
            150,
            *flags.split(),
        ).exit_code
        == 0
    )
    assert json.loads(run("score", out, DATA / "slash.txt").stdout)["accuracy"] == 100
    assert rnnviz.trace(rnnviz.load(out), "我在画画").tags[2].endswith("VERB")


def test_starting_from_vectors(tmp_path):
    (tmp_path / "v").write_text("3 2\n画 1 0\n新 1 0.1\nx -1 0\n", "utf-8")
    flags = ["--vectors", tmp_path / "v", "--embedding", 2, "--steps", 1, "--rate", 1e-9]
    run("train", DATA / "slash.txt", "--out", tmp_path / "m", *flags)
    picture, new, other = rnnviz.trace(rnnviz.load(tmp_path / "m"), ["画", "新", "x"]).inputs
    assert (picture - new).norm() < (picture - other).norm() / 2 and new.any()
    (tmp_path / "v").write_text("a 1 0\nb 1\n")
    assert (
        "Line 2"
        in run(
            "train", DATA / "slash.txt", "--out", tmp_path / "m", "--vectors", tmp_path / "v"
        ).stderr
    )


def test_a_seed_fixes_the_model(tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        run(
            "train",
            DATA / "slash.txt",
            "--out",
            tmp_path / name,
            "--steps",
            5,
            "--dropout",
            0.2,
            "--seed",
            seed,
        )
    assert (
        (tmp_path / "a").read_bytes()
        == (tmp_path / "b").read_bytes()
        != (tmp_path / "c").read_bytes()
    )


@pytest.mark.parametrize("model", ["zh-bilstm", "en-bilstm"])
def test_tag_keeps_a_treebanks_words_and_rows(model):
    given = conllu.parse((DATA / "treebank.conllu").read_text("utf-8"))
    tagged = conllu.parse(run("tag", model, DATA / "treebank.conllu").stdout)
    assert [[w | {"upos": ""} for w in s] for s in tagged] == [
        [w | {"upos": ""} for w in s] for s in given
    ]


def test_tag_reads_a_sentence_a_line(tmp_path):
    (tmp_path / "in").write_bytes("\ufeff他在北京工作。\r\n\r\n# 1 😀\r\n".encode())
    first, second = conllu.parse(run("tag", "zh-bilstm", tmp_path / "in").stdout)
    assert [word["form"] for word in first] == ["他", "在", "北京", "工作", "。"] and first[2][
        "upos"
    ] == "PROPN"
    assert [word["form"] for word in second] == ["#", "1", "😀"]


def test_tag_says_what_it_could_not_know(tmp_path):
    (tmp_path / "in").write_text("發展很快😀", "utf-8")
    result = run("tag", "zh-bilstm", tmp_path / "in")
    assert conllu.parse(result.stdout)[0][-1]["form"] == "😀" and result.stderr.count("\n") == 1
    assert (
        "😀" in result.stderr
        and "other language" in run("tag", "en-bilstm", tmp_path / "in").stderr
    )


def test_failures_leave_the_output_alone(tmp_path):
    out = tmp_path / "model"
    out.write_text("precious")
    for data, flags, message in [
        ("bad-missing-tag.txt", [], "Line 3"),
        ("slash.txt", ["--rate", 1000], "diverged"),
    ]:
        result = run("train", DATA / data, "--out", out, *flags)
        assert result.exit_code == 1 and message in result.stderr
    assert list(tmp_path.iterdir()) == [out] and out.read_text() == "precious"


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
@pytest.mark.parametrize("during", ["click._termui_impl.ProgressBar.update", "shutil.copymode"])
def test_a_signal_leaves_the_output_alone(tmp_path, name, during):
    """While training, and between writing the new file and putting it in place."""
    out = tmp_path / "model"
    out.write_text("precious")
    code = f"""
import click._termui_impl, shutil, signal
from rnnviz.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
{during} = lambda *_: signal.raise_signal(signal.{name})
main()
"""
    arguments = ["train", DATA / "slash.txt", "--out", out, "--steps", "2"]
    ended = subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, check=False
    )
    assert ended.returncode in {"SIGINT": [1], "SIGTERM": [-signal.SIGTERM, 143]}[name]
    assert b"Traceback" not in ended.stderr
    assert list(tmp_path.iterdir()) == [out] and out.read_text() == "precious"


def test_refusals_speak_the_readers_language(tmp_path):
    assert (
        "第 3 行"
        in run(
            "train", DATA / "bad-missing-tag.txt", "--out", tmp_path / "m", LC_ALL="zh_CN.UTF-8"
        ).stderr
    )
    assert "Can't write" in run("train", DATA / "slash.txt", "--out", tmp_path / "no" / "m").stderr
    assert "zh-bilstm" in run("score", "nothing", DATA / "slash.txt").stderr


def train(out, *flags, data=DATA / "slash.txt"):
    return run("train", data, "--out", out, "--steps", 1, *flags)


def test_the_tag_column_is_told_and_can_be_chosen(tmp_path):
    data, out = CASES / "labelled-more" / "four-columns.txt", tmp_path / "m"
    told = train(out, data=data).stderr
    assert "tags from column 4. --tag-column" in told and "no token: line 1." in told
    assert "B-LOC" in rnnviz.load(out).spec.classes
    train(out, "--tag-column", 2, "--steps", 100, data=data)
    assert json.loads(run("score", out, data, "--tag-column", 2).stdout)["accuracy"] == 100
    assert json.loads(run("score", out, data).stdout)["accuracy"] == 0
    assert "1, 2, 3, 4" in run("score", out, data, "--tag-column", 5).stderr


def test_a_vectors_token_may_hold_spaces(tmp_path):
    train(tmp_path / "m", "--vectors", CASES / "vocabularies" / "vectors-with-spaces.txt")
    assert rnnviz.load(tmp_path / "m").vocabulary.knows(". . .")


@pytest.mark.parametrize("content", [b"", b"\xff\xfe\xfd", b"PK\x03\x04"])
def test_a_refusal_names_its_file(tmp_path, content):
    bad, out, good = tmp_path / "bad", tmp_path / "m", DATA / "slash.txt"
    bad.write_bytes(content)
    for result in [
        train(out, data=bad),
        train(out, "--vectors", bad),
        run("tag", "toy-en-rnn", bad),
        run("tag", bad, good),
        run("score", "toy-en-rnn", bad),
        run("score", bad, good),
    ]:
        assert result.exit_code == 1 and f"Error: {bad}: " in result.stderr
    assert "--encoding" not in train(out, "--vectors", bad).stderr


@pytest.mark.parametrize("name", ["data", "vectors"])
def test_the_output_is_no_input(tmp_path, name):
    texts = {"data": "a/X b/Y", "vectors": "a 1 0\nb 0 1"}
    for file, text in texts.items():
        (tmp_path / file).write_text(text)
    (tmp_path / "soft").symlink_to(name)
    (tmp_path / "hard").hardlink_to(tmp_path / name)
    for out in (name, "soft", "hard"):
        result = train(tmp_path / out, "--vectors", tmp_path / "vectors", data=tmp_path / "data")
        assert result.exit_code == 1 and "would be lost" in result.stderr
        assert (tmp_path / out).read_text() == texts[name]


def fill_disk(monkeypatch, folder):
    """From now on, only a few bytes fit in a file under this folder."""
    write_bytes = Path.write_bytes

    def write(path, data):
        if folder in path.parents and len(data) > 9:
            write_bytes(path, data[:9])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write_bytes(path, data)

    monkeypatch.setattr(Path, "write_bytes", write)


def test_a_failed_last_write_keeps_the_model(tmp_path, monkeypatch):
    train(tmp_path / "expected")
    full = tmp_path / "full"
    full.mkdir()
    fill_disk(monkeypatch, full)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = train(full / "m")
    (spare,) = tmp_path.glob("rnnviz-*/*")
    assert result.exit_code == 1 and "No space" in result.stderr and str(spare) in result.stderr
    assert spare.read_bytes() == (tmp_path / "expected").read_bytes()

    monkeypatch.setattr(tempfile, "tempdir", str(full))
    assert "not saved" in train(full / "m").stderr
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("click.prompt", lambda *_, **__: tmp_path / "typed")
    assert save(full / "m", b"a trained model").read_bytes() == b"a trained model"
    assert not list(full.iterdir())


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("command", ["tag", "score"])
def test_output_to_a_full_disk(command):
    with Path("/dev/full").open("wb") as full:
        ended = subprocess.run(
            [*COMMAND, command, "toy-zh-rnn", DATA / "treebank.conllu"],
            stdout=full,
            stderr=subprocess.PIPE,
            env=os.environ | {"LC_ALL": "C"},
            check=False,
        )
    assert ended.returncode == 1
    assert ended.stderr.splitlines()[-1].startswith(b"Error: Can't write the output")


@pytest.mark.parametrize("allocate", [bytearray, torch.empty])
def test_lack_of_memory(tmp_path, monkeypatch, allocate):
    monkeypatch.setattr("rnnviz.core.model.Model.embed", lambda *_: allocate(2**60))
    others = [run(command, "toy-zh-rnn", DATA / "slash.txt") for command in ("tag", "score")]
    for result in [train(tmp_path / "m"), *others]:
        assert result.exit_code == 1 and "not enough memory" in result.stderr
    assert not list(tmp_path.iterdir())


def test_tag_refuses_a_sentence_past_its_limit(tmp_path):
    word = "a" * MAX_LINE
    (tmp_path / "in").write_text(word)
    assert word in run("tag", "toy-en-rnn", tmp_path / "in").stdout
    rows = [f"{number}\t{word[:60_000]}" + "\t_" * 8 for number in (1, 2)]
    for text in (f"short\n{word}a", "\n".join(["# text", *rows])):
        (tmp_path / "in").write_text(text)
        result = run("tag", "toy-en-rnn", tmp_path / "in")
        assert "line 2 has over 100,000" in result.stderr and not result.stdout
