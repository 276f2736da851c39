"""One line for each measurement, as a ratio to its baseline."""

from statistics import median


def report(
    name: str, value: float, baseline: float, unit: str, target: float, *, least: bool = False
) -> None:
    """Print the line. The ratio should be at most `target` or, with `least`, at least that."""
    print(_line(name, value, baseline, unit, value / baseline, target, least))


def report_runs(
    name: str, values: list[float], baselines: list[float], unit: str, target: float
) -> None:
    """Each run has a baseline of its own. The median ratio is judged, and their range follows."""
    ratios = [value / baseline for value, baseline in zip(values, baselines, strict=True)]
    line = _line(name, median(values), median(baselines), unit, median(ratios), target, False)
    print(f"{line} ({len(ratios)} runs: {min(ratios):.2f}× to {max(ratios):.2f}×)")


def _line(
    name: str, value: float, baseline: float, unit: str, ratio: float, target: float, least: bool
) -> str:
    if least:
        bound, met = "at least", ratio >= target
    else:
        bound, met = "at most", ratio <= target
    verdict = "met" if met else "MISSED"
    measured = f"{value:>10.1f} / {baseline:<10.1f}{unit:<10}"
    return f"{name:<58}{measured}{ratio:>6.2f}×  {bound} {target:g}×: {verdict}"
