"""A file in, CoNLL-U out: the work of `rnnviz tag`."""

from rnnviz.core.model import Model
from rnnviz.errors import RnnvizError
from rnnviz.files import conll
from rnnviz.files.disk import lines as lines_of
from rnnviz.learn.predict import tag_words
from rnnviz.text.split import chunks


def tag_text(model: Model, text: str) -> str:
    """CoNLL-U keeps its words and all but its tags. Any other text is a sentence a line."""
    lines = lines_of(text)
    if conll.is_conllu(lines) and (rows := conll.word_rows(lines)):
        words = [[row.cells[conll.FORM] for row in sentence] for sentence in rows]
        return "\n".join(conll.retagged(lines, rows, tag_words(model, words, given=True))) + "\n"
    texts = [pieces for pieces in map(chunks, lines) if pieces]
    if not texts:
        raise RnnvizError("no_sentences")
    if model.spec.reading == "chinese":
        sentences = texts
    else:
        cut = {piece: model.tokens(piece) for piece in {piece for pieces in texts for piece in pieces}}
        sentences = [[token for piece in pieces for token in cut[piece]] for pieces in texts]
    return "\n".join(conll.written(texts, tag_words(model, sentences, given=False))) + "\n"
