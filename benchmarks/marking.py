"""`rnnviz mark` on a class of 200, where no two students have the same weights."""

import random
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.compute import medians
from benchmarks.report import report
from rnnviz.data.spreadsheet import to_csv
from rnnviz.pages.challenges.catalogue import CHALLENGES
from rnnviz.pages.challenges.homework import Homework
from rnnviz.scene.edits import write_edits

MARK = [sys.executable, "-c", "from rnnviz.cli import main; main()", "mark"]


def link(student: int) -> str:
    draw = random.Random(student)
    edits = {
        item.name: write_edits({place: round(draw.uniform(-2, 2), 3) for place in item.weights({})})
        for item in CHALLENGES
    }
    return f"http://localhost:8501/challenges?{Homework().replace(**edits).query()}"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        commands = []
        for students in (200, 1):
            sheet = Path(folder, f"{students}.csv")
            rows = [(student, link(student)) for student in range(students)]
            sheet.write_bytes(to_csv([("Student", "Link"), *rows]))
            command = [*MARK, str(sheet)]
            commands.append(partial(subprocess.run, command, check=True, capture_output=True))
        whole_class, one = medians(3, *commands)
    report("Marking 200 rows / 1 row, with the start", whole_class / 1000, one / 1000, "s", 5)
    report("Marking 200 rows / the limit", whole_class / 1000, 30, "s", 1)


if __name__ == "__main__":
    main()
