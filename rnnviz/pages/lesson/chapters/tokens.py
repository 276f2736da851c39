"""A feedforward layer gives a token one vector, whatever its neighbours are."""

from rnnviz.core.trace import array
from rnnviz.pages.lesson.chapter import CHANGES, STAYS, Chapter, LessonKeys
from rnnviz.pages.lesson.examples import CLUE_BEFORE, example
from rnnviz.scene.settings import Settings
from rnnviz.sources.named import link_scene
from rnnviz.text.split import split
from rnnviz.topics.states import compare_view
from rnnviz.topics.states.arithmetic import opening_states
from rnnviz.topics.states.geometry import distance
from rnnviz.topics.states.network_view import glosses
from rnnviz.ui.diagram import diagram
from rnnviz.ui.markup import number
from rnnviz.words import Words


def build(t: Words, link: LessonKeys) -> Chapter:
    chosen = example(t, link, CLUE_BEFORE)
    # One vocabulary for both sentences, so that a token's 1 keeps its place.
    vocabulary = tuple(split(" ".join(chosen.pair)))
    settings = Settings().replace(memory=0, **link.selection)
    scenes = {text: link_scene(settings.replace(text=text), t, vocabulary) for text in chosen.pair}
    scene = scenes[chosen.text]
    alone = scene.baseline()
    network = opening_states(diagram(t, alone.trace, brief=True, glosses=glosses(scene)), alone)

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
    figure = [chosen.control, network, compare_view.inputs(scene)]
    reveal = {**chosen.second, "step": place + 1}
    return Chapter(figure, scene, facts, CHANGES if apart > 0 else STAYS, reveal, any_step=True)
