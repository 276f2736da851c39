"""A feedforward layer gives a token one vector, whatever its neighbours are."""

from rnnviz.core.trace import array
from rnnviz.pages.lesson.chapter import CHANGES, STAYS, Chapter, LessonKeys
from rnnviz.pages.lesson.examples import CLUE_BEFORE, example, network_diagram, scene_of
from rnnviz.text.split import split
from rnnviz.topics.states import compare_view
from rnnviz.topics.states.geometry import distance
from rnnviz.ui.markup import number
from rnnviz.words import Words


def build(t: Words, link: LessonKeys) -> Chapter:
    chosen = example(t, link, CLUE_BEFORE)
    # One vocabulary for both sentences, so that a token's 1 keeps its place.
    vocabulary = split(" ".join(chosen.pair))
    keys = {"memory": 0, **link.selection}
    scenes = {text: scene_of(t, text, vocabulary, **keys) for text in chosen.pair}
    scene = scenes[chosen.text]
    figure = [chosen.control, network_diagram(scene.baseline()), compare_view.inputs(scene)]

    first, second = (scenes[text].trace for text in chosen.pair)
    word = first.tokens[-1]
    place = second.tokens.index(word)
    apart = distance(array(first.output[-1]), array(second.output[place]))
    facts = {
        "hidden": scene.spec.layers.hidden,
        "apart": number(apart),
        "word": word,
        "first": chosen.pair[0],
        "second": chosen.pair[1],
    }
    reveal = {**chosen.second, "step": place + 1}
    return Chapter(figure, scene, facts, CHANGES if apart > 0 else STAYS, reveal, any_step=True)
