"""What the benchmarks share: the program, noise that wanders, and tables that sweep a fault's size."""

import json
import math
import os
import random
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

BACKLASH = os.path.abspath(os.environ.get("BACKLASH", Path(__file__).parent.parent / "build/bin/backlash"))
# A size counts as missed when it is found in a smaller share of its runs.
RELIABLE = 0.9

Json = dict[str, Any]


def report_of(*arguments: str) -> Json:
    end = arguments.index("--") if "--" in arguments else len(arguments)
    flags = ("--format", "json", "--fail-on", "none")
    shown = subprocess.run([BACKLASH, *arguments[:end], *flags, *arguments[end:]],
                           capture_output=True, text=True)
    if not shown.stdout:
        raise RuntimeError(f"backlash {' '.join(arguments)} gave no report: {shown.stderr}")
    report: Json = json.loads(shown.stdout)
    return report


def wandering_noise(count: int, deviation: float, correlation: float) -> list[float]:
    """Factors whose logarithms are a stationary AR(1) process."""
    level = random.gauss(0, deviation)
    factors = []
    for _ in range(count):
        level = correlation * level + random.gauss(0, deviation * math.sqrt(1 - correlation ** 2))
        factors.append(math.exp(level))
    return factors


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(title: str, *columns: object) -> None:
    print(f"\n{title}\n")
    print_row(*columns)
    print_row("---", *["---:"] * (len(columns) - 1))


class Sweep:
    """A table of how often each size is found, which names the largest that is missed."""

    def __init__(self, title: str, sizes: Sequence[float], unit: str, runs: int) -> None:
        self.sizes, self.unit, self.runs = sorted(sizes, reverse=True), unit, runs
        print_head(f"{title}, of {runs} runs. Missed is found in under {RELIABLE:.0%} of them.",
                   "", *(f"{size:g}{unit}" for size in self.sizes), "Missed at")

    def row(self, name: str, is_found: Callable[[float], bool]) -> None:
        self.counted_row(name, [sum(is_found(size) for _ in range(self.runs)) for size in self.sizes])

    def counted_row(self, name: str, counts: Sequence[int]) -> None:
        missed = [size for size, count in zip(self.sizes, counts) if count < RELIABLE * self.runs]
        print_row(name, *counts, f"{missed[0]:g}{self.unit}" if missed else "none of these")
