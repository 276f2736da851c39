"""The point of the whole app: in plain words, then with this sentence's numbers."""

from collections.abc import Mapping
from typing import NamedTuple

from rnnviz.core.trace import Trace, array
from rnnviz.scene.parts import network_name
from rnnviz.scene.scene import Scene
from rnnviz.text.labels import token_label
from rnnviz.topics.states.geometry import distance, near_repeat, repeats
from rnnviz.ui.diagram import Repeat
from rnnviz.ui.markup import Content, el, number, say, share_text
from rnnviz.ui.parts import point
from rnnviz.ui.tags import spelled

_MOST_VALUES = 4  # of a head of numbers, in one sentence
_CLEARLY = 2  # times as far apart as without memory, for memory to be named as the cause

# What the diagram writes above a repeated token, for each verdict on it
_MARKS = {
    "no_memory": "same_state",
    "same": "same_state",
    "differs": "other_state",
    "tagged": "other_tag",
    "tagged_alike": "same_tag",
    "predicted": "other_guess",
    "predicted_alike": "same_guess",
}


class Claim(NamedTuple):
    verdict: str  # the key of its words, under [headline]
    values: Mapping[str, object]  # that fill them
    evidence: Content


def headline(scene: Scene) -> Content:
    t = scene.t
    if pair := _known_repeat(scene):
        claim = _repeated_token(scene, *pair)
    elif pair := _repeated_value(scene):
        claim = _same_height(scene, *pair)
    else:
        claim = _selected_token(scene)
    remarks: list[Content] = []
    if scene.network.bidirectional:
        remarks.append(t("headline.joined"))
    elif scene.network.depth > 1:
        remarks.append(t("headline.top"))
    if scene.network.has_w_hh and scene.cell.keep_gate and scene.settings.memory == 0:
        remarks.append(t("headline.gated"))
    if scene.trace.head and scene.trace.head.reads in ("ends", "mean"):
        remarks.append(t(f"headline.{scene.trace.head.reads}"))
    cause = t("headline.remembers" if scene.network.has_memory else "headline.neighbours")
    if "classroom" not in scene.offers:
        cause = t("headline.other_steps")
    words = say(t, f"headline.{claim.verdict}", cause=cause, **claim.values)
    evidence = el("span.evidence", claim.evidence, remarks)
    return point(el("span.claim", _last_answer(scene), words), evidence, verdict=claim.verdict)


def opening(scene: Scene) -> Content:
    """A recorded model may be broken, so it opens on its answer alone, and on no lesson."""
    if "classroom" in scene.offers:
        return headline(scene)
    answer = _last_answer(scene)
    return point(answer) if answer else None


def marked_repeat(scene: Scene, trace: Trace) -> Repeat | None:
    """The two steps that the headline speaks of, for a diagram of the scene or of its baseline."""
    pair = _known_repeat(scene)
    if pair is None:
        return None
    above = scene.t(f"headline.{_MARKS[_repeat_verdict(scene, trace, *pair)]}")
    return {"steps": pair, "below": scene.t("headline.same_input"), "above": above}


def _known_repeat(scene: Scene) -> tuple[int, int] | None:
    """The first. Characters repeat often, so of those the nearest pair, which fits the diagram."""
    vocabulary = scene.spec.vocabulary
    if vocabulary is None:  # a series, or a recording
        return None
    tokens = scene.trace.tokens
    pairs = [(a, b) for a, b in repeats(tokens) if vocabulary.knows(tokens[a])]
    if scene.spec.is_language_model:
        pairs.sort(key=lambda pair: pair[1] - pair[0])
    return pairs[0] if pairs else None


def _repeat_verdict(scene: Scene, trace: Trace, a: int, b: int) -> str:
    """What becomes of a token that stands at two steps."""
    tags = _tags(trace)
    if not _apart(trace, a, b):
        return "same" if remembers(scene) else "no_memory"
    if tags is None:
        return "differs"
    answered = "predicted" if scene.spec.predicts_tokens else "tagged"
    return f"{answered}_alike" if tags[a] == tags[b] else answered


def _repeated_token(scene: Scene, a: int, b: int) -> Claim:
    token = scene.labels[a]
    times = scene.t("headline.twice" if scene.labels.count(token) == 2 else "headline.often")
    values = {"token": token, "times": times}
    if _tags(scene.trace):
        values |= {"first": _answer(scene, a), "second": _answer(scene, b)}
    return Claim(_repeat_verdict(scene, scene.trace, a, b), values, _distances(scene, a, b))


def _distances(scene: Scene, a: int, b: int) -> Content:
    return say(
        scene.t,
        "headline.between",
        a=scene.number(a),
        b=scene.number(b),
        network=network_name(scene),
        baseline=number(_apart(_alone(scene.trace, [a, b]), 0, 1), 3),
        apart=number(_apart(scene.trace, a, b), 3),
    )


def _repeated_value(scene: Scene) -> tuple[int, int] | None:
    """Two steps of a series that only their context tells apart."""
    if not scene.reads_numbers or "classroom" not in scene.offers:  # a repeat may be padding
        return None
    trace = scene.trace
    pair = near_repeat(array(trace.inputs), array(trace.output))
    if pair and _apart(trace, *pair) > _CLEARLY * _apart(_alone(trace, list(pair)), 0, 1):
        return pair
    return None


def _same_height(scene: Scene, a: int, b: int) -> Claim:
    t = scene.t
    first, second = scene.trace.inputs[[a, b]].tolist()
    values = ""
    if len(first) == 1:
        values = t("headline.values", first=number(first[0], 3), second=number(second[0], 3))
    verdict = "equal" if first == second else "near"
    facts = {"a": scene.number(a), "b": scene.number(b), "values": values}
    return Claim(verdict, facts, _distances(scene, a, b))


def _tags(trace: Trace) -> list[str] | None:
    """Of a head that is meant to choose at every step."""
    return trace.tags if trace.head and trace.head.reads == "steps" else None


def _last_answer(scene: Scene) -> Content:
    """The one class that a classifier chooses, or the last numbers of a head such as a forecast."""
    if scene.answer is None or not scene.answer.scores.isfinite().all():
        return None
    head, scores = scene.answer
    if head.chooses and head.reads != "steps":
        share = share_text(float(scores.softmax(-1).max()))
        return say(scene.t, "headline.verdict", name=head.classes[scores.argmax()], share=share)
    if head.chooses or len(head.classes) > _MOST_VALUES:
        return None
    values = scores.tolist()
    listed = scene.t("app.comma").join(number(value, 3) for value in values)
    return say(scene.t, "headline.last_values", values=listed)


def _answer(scene: Scene, step: int) -> str:
    """A step's tag, or its likeliest next token and how likely that is."""
    trace = scene.trace
    assert trace.tags is not None and trace.probabilities is not None
    if not scene.spec.predicts_tokens:
        return spelled(scene.t, trace.tags[step])
    share = share_text(float(trace.probabilities[step].max()))
    return scene.t("headline.guess", token=token_label(trace.tags[step]), share=share)


def _selected_token(scene: Scene) -> Claim:
    """Whether context moves the selected step's state from the baseline's, and how far."""
    t = scene.t
    trace = scene.trace
    step = scene.at.step
    (alone,) = array(_alone(trace, [step]).output)
    apart = distance(array(scene.replayed.output)[step], alone)
    if not scene.reads_numbers:
        subject = t("headline.token", token=scene.labels[step])
    else:
        subject = t("headline.step", step=scene.number(step))
    evidence = say(t, "headline.from_alone", network=network_name(scene), apart=number(apart, 3))
    return Claim("context" if apart else "no_context", {"subject": subject}, evidence)


def remembers(scene: Scene) -> bool:
    """Whether anything can pass from step to step. Gates pass it on without W_hh."""
    if not scene.network.has_memory:
        return False
    return scene.settings.memory > 0 or bool(scene.cell.gates) or not scene.network.has_w_hh


def _apart(trace: Trace, a: int, b: int) -> float:
    output = array(trace.output)  # [steps, directions × hidden]
    return distance(output[a], output[b])


def _alone(trace: Trace, steps: list[int]) -> Trace:
    """The same weights on each of these steps alone."""
    tokens = [trace.tokens[step] for step in steps]
    return Trace.run(trace.network.baseline(), trace.inputs[steps], tokens)
