"""The sections of parity and lookup: accuracy against difficulty, and one input through all."""

from functools import cache

from rnnviz.topics.modern.figures import accuracy_by_difficulty, states_or_attention, try_input
from rnnviz.topics.modern.tasks import Lookup, Parity, Puzzle, PuzzleEvaluation
from rnnviz.training.listing import TaskListing
from rnnviz.training.sections import Sections
from rnnviz.ui.markup import Content, el, percent, say
from rnnviz.ui.parts import chart, grid, note, point, table
from rnnviz.ui.tags import tag_name


class PuzzleSections(Sections[Puzzle, PuzzleEvaluation]):
    reads_symbols = True

    def question(self) -> Content:
        longest = self.task.difficulties[-1]
        key = f"{self.task.name}.question"
        return say(self.t, key, trained=Parity.trained_steps, longest=longest)

    def result(self) -> Content:
        t, task, titles = self.t, self.task, self.titles()
        networks: dict[str, list[str]] = {"solved": [], "partly": [], "failed": []}
        for network, last in self.run.latest().items():
            score = last.evaluation.score
            named = t("puzzle.scored", network=titles[network], score=percent(score, 1))
            networks[task.outcome(score)].append(named)
        found = [outcome for outcome in networks if networks[outcome]]
        outcomes = [
            say(t, f"puzzle.{outcome}", networks=t("app.comma").join(networks[outcome]))
            for outcome in found
        ]
        where = t(f"{task.name}.result", longest=task.difficulties[-1])
        return point(where, outcomes, verdict=" ".join(found))

    def picture(self) -> Content:
        t, task, latest = self.t, self.task, self.run.latest()
        accuracies = {network: last.evaluation.by_difficulty for network, last in latest.items()}
        figure = accuracy_by_difficulty(t, task, accuracies)
        return chart(t, t(f"{task.name}.chart"), figure, "difficulty")

    def results(self) -> Content:
        t, task = self.t, self.task
        reasons = [el("p", say(t, f"{task.name}.{part}")) for part in ("proved", "observed")]
        return [
            el("div.grid", reasons, id="reasons"),
            self.input_card(t(f"{task.name}.input"), task.examples, self._through_all),
            self._table(),
        ]

    def _table(self) -> Content:
        t, task, specs = self.t, self.task, self.run.specs
        score_name = t(f"{task.name}.score", longest=task.difficulties[-1])
        columns = {
            t("control.layers"): lambda network: str(specs[network].layers.depth),
            score_name: self.latest_score,
        }
        return [
            self.network_table(score_name, columns, t("train.model")),
            note(t(f"{task.name}.note", failed=percent(task.failed), solved=percent(task.solved))),
        ]

    # One input

    def _through_all(self, text: str) -> Content:
        t, run = self.t, self.run
        tokens = self.task.tokens(text)
        right = self.task.answer(tokens)
        rows, pictures = [], []
        for network in run.specs:
            model = self.shown_model(network)
            attempt = try_input(self.task, model, tokens)
            mark = "puzzle.right" if attempt.answer == right else "puzzle.wrong"
            answer = t(mark, answer=tag_name(t, attempt.answer))
            kept = f"{model.spec.layers.numbers_kept(len(tokens)):,}"
            rows.append([self.coloured(network), answer, percent(attempt.probability), kept])
            shows = "puzzle.states" if attempt.attention is None else "puzzle.attention"
            title = t(shows, network=self.titles()[network])
            picture = states_or_attention(t, model, tokens, attempt)
            pictures.append(chart(t, title, picture, f"in-{network}"))
        head = [t("train.whose"), t("puzzle.answer"), t("puzzle.probability"), t("puzzle.kept")]
        return [
            el("p", say(t, "puzzle.expected", answer=tag_name(t, right), count=len(tokens))),
            table(t("puzzle.answer"), head, rows, "data.prose"),
            el("p", t(f"{self.task.name}.notice")),
            grid(pictures),
            note(t("puzzle.key")),
        ]


PARITY = TaskListing(
    Parity,
    {"bits": cache(Parity)},
    PuzzleSections,
    defaults={"steps": 300},
    shipped="modern/parity",
)
LOOKUP = TaskListing(
    Lookup,
    {"pairs": cache(Lookup)},
    PuzzleSections,
    defaults={"hidden": 32, "steps": 400},
    shipped="modern/lookup",
)
