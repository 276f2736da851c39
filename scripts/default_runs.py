"""Train each task with its default settings, and store the runs that the Train page opens on.

Name tasks to make only theirs: `python -m scripts.default_runs judge recall`.
"""

import sys

from rnnviz.topics.tasks import TASKS, default_run_path, planned_default
from rnnviz.training.stored import store


def main() -> None:
    for task in sys.argv[1:] or TASKS:
        for data in TASKS[task].built_in:
            path = default_run_path(task, data)
            store(planned_default(task, data).complete(), path)
            print(f"{path.name}: {path.stat().st_size:,} bytes", flush=True)


if __name__ == "__main__":
    main()
