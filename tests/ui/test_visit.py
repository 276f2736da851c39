from rnnviz.scene.settings import Settings
from rnnviz.ui.visit import Visit


def inbox(board, patches):
    return {"id": board, "patches": [{"n": n, "patch": patch} for n, patch in patches.items()]}


def test_a_patch_is_applied_once_however_often_and_late_it_comes():
    calls = []
    visit = Visit(Settings(), actions={"call": calls.append})
    visit.receive(inbox("old", {1: {"call": 1}}))
    visit.receive(inbox("old", {1: {"call": 1}, 2: {"call": 2}}))
    visit.receive(inbox("new", {1: {"call": 3}}))
    visit.receive(inbox("old", {1: {"call": 1}, 2: {"call": 2}}))
    assert calls == [1, 2, 3]


def test_a_patchs_actions_are_called_in_its_own_order():
    called = []
    visit = Visit(actions=dict.fromkeys("abcdefgh", called.append))
    visit.change({name: name for name in "hbfdaceg"})
    assert called == list("hbfdaceg")


def test_every_file_is_kept_until_the_browser_has_had_its_page():
    visit = Visit(Settings())
    visit.actions = {"download": lambda name: visit.send_file(name, b"")}
    both = {1: {"download": "a"}, 2: {"download": "b"}}
    for patches in (both, both, both | {3: {"step": 1}}):
        visit.receive(inbox("board", patches))
        assert [file["name"] for file in visit._downloads] == ["a", "b"]
    visit.receive(inbox("board", {4: {}}))
    assert not visit._downloads


def test_back_takes_the_whole_link_but_for_the_language_and_calls_no_action():
    calls = []
    visit = Visit(Settings(lang="zh", cell="gru"), actions={"text": calls.append})
    keys = {"v": "1", "text": "a", "other": "b", "lang": "en"}
    visit.change({"restore": {"path": "lesson", "keys": keys}})
    assert visit.link.query() == "v=1&lang=zh&cell=gru"
    visit.change({"restore": {"path": "", "keys": keys}})
    assert visit.link.query() == "v=1&lang=zh&text=a&other=b"
    assert not calls


def test_back_calls_off_a_move_to_another_page():
    visit = Visit(Settings())
    visit.receive(inbox("board", {1: {"go": "./lesson"}, 2: {"restore": {"path": "", "keys": {}}}}))
    assert visit.destination is None
