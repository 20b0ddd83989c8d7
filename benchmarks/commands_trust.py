#!/usr/bin/env python3
"""How far `compare` can be trusted with commands. Every second run is beside the bursty neighbour.

Usage: commands_trust.py [--torch PYTHON] [--hyperfine PATH] [TRIAL=RUNS...]. Records are kept in $RECORDS,
if it is set.
"""

import argparse
import hashlib
import json
import math
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from common import BACKLASH, Json, print_head, print_row, report_of

HERE = Path(__file__).resolve().parent
BUILT = Path(BACKLASH).parent.parent / "benchmarks"
COMMAND = BUILT / "planted_command"
STRICT = ("--threshold", "1%")


@contextmanager
def neighbour(is_there: bool) -> Iterator[None]:
    script = f". {HERE}/neighbour.sh; bursts" if is_there else "true"
    with subprocess.Popen(["bash", "-c", script]) as process:
        yield
        process.kill()


def fingerprint_of_files() -> str:
    files = [path for path in sorted(Path().rglob("*")) if path.is_file()]
    return hashlib.sha256(b"".join(bytes(path) + path.read_bytes() for path in files)).hexdigest()


def compare(name: str, run: int, base: str, new: str, *flags: str) -> Json:
    record = f"{os.environ['RECORDS']}/{name}-{run}.jsonl" if "RECORDS" in os.environ else "/dev/null"
    start = time.monotonic()
    with neighbour(run % 2 == 1):
        report = report_of("compare", "--commands", base, new, "--record", record, *flags)
    return {**report, "seconds": time.monotonic() - start}


def first_function(report: Json) -> str:
    places = [finding["where"][0] for finding in report["findings"] if finding["where"]]
    return str(places[0].get("function", "a layer or phase")) if places else "none"


def verdict_of(report: Json) -> str:
    return str(report["changes"][0]["verdict"]) if report["changes"] else "failed"


def print_trial(name: str, reports: list[Json]) -> None:
    def tally(describe: Callable[[Json], str]) -> str:
        return ", ".join(f"{count} {word}" for word, count in Counter(map(describe, reports)).most_common())

    ratios = [100 * (report["changes"][0]["ratio"] - 1) for report in reports if report["changes"]]
    print_row(name, tally(verdict_of), tally(first_function), f"{min(ratios):+.1f} to {max(ratios):+.1f}",
              *(" ".join(f"{report['seconds']:.0f}" for report in reports[half::2]) for half in (0, 1)))


def repeat(name: str, runs: int, *arguments: str) -> None:
    print_trial(name, [compare(name.replace(" ", "-"), run, *arguments) for run in range(runs)])


def seconds_of(*arguments: object) -> float:
    start = time.monotonic()
    subprocess.run([COMMAND, *map(str, arguments)], check=True)
    return time.monotonic() - start


class Trials:
    def __init__(self, python: str | None, hyperfine: str | None) -> None:
        self.python, self.hyperfine = python, hyperfine
        self.rounds = 10 * round(10 * 0.5 / min(seconds_of("compute", 100) for _ in range(9)))
        self.slower = f"{COMMAND} compute {self.rounds} " + str(round(0.02 * 20_000 * statistics.median(
            seconds_of("compute", self.rounds) / seconds_of("compute", 0, 20_000) for _ in range(7))))
        if python:
            self.script = f"{python} {HERE}/torch_lenet.py {BUILT}/libplanted_function.so"
            calibration = subprocess.check_output(f"{self.script} calibrate", shell=True)
            self.python_rounds, self.native_rounds = map(float, calibration.split())

    def job(self, python: float = 0.02, native: float = 0.02) -> str:
        """With those shares of a step in its two functions."""
        return f"{self.script} {round(python * self.python_rounds)} {round(native * self.native_rounds)}"

    def same(self, runs: int) -> None:
        """The last kind is one program, built twice at paths of different lengths."""
        for folder in ("a", "a/much/longer/path/to/the/same/program"):
            Path(folder).mkdir(parents=True, exist_ok=True)
            source = shutil.copy(HERE / "planted_command.cpp", Path(folder).resolve())
            subprocess.run(["c++", "-std=c++20", "-O2", "-g", source, "-o", f"{folder}/program"], check=True)
        Path("data").write_text("a line of some length\n" * 200_000)
        before = fingerprint_of_files()
        rounds = self.rounds // 2
        kinds = {kind: [f"{COMMAND} {kind} {rounds} && echo x >>data"] * 2
                 for kind in ("sleep", "read", "fork", "threads")}
        kinds["built twice"] = [f"{place}/program compute {rounds}" for place in ("a", folder)]
        for kind, sides in kinds.items():
            repeat(f"Identical, {kind}", runs // len(kinds), *sides)
        doomed = [BACKLASH, "compare", "--record=/dev/null", "--commands", *kinds["fork"]]
        with subprocess.Popen(doomed) as ours:
            time.sleep(2)
            ours.kill()
        print_row("After those and a SIGKILL, the files are the same", fingerprint_of_files() == before)

    def same_torch(self, runs: int) -> None:
        Path("best.pt").write_text("weeks of training")
        before = fingerprint_of_files()
        repeat("Identical, PyTorch", runs, self.job(), self.job())
        print_row("Its checkpoint is the same", fingerprint_of_files() == before)

    def plain(self, runs: int) -> None:
        base = f"{COMMAND} compute {self.rounds}"
        reports, factors = [], []
        for run in range(runs):
            reports.append(compare("plain", run, base, self.slower, *STRICT))
            if self.hyperfine:
                factors.append(self.time_of_hyperfine(run, base, reports[-1]))
        print_trial("2% more work in 0.5 s", reports)
        if factors:
            print_row("hyperfine takes so many times as long", " ".join(f"{one:.1f}" for one in factors))

    def time_of_hyperfine(self, run: int, base: str, ours: Json) -> float:
        """For as narrow an interval, by its own standard errors in a run as long as ours."""
        runs = max(round(ours["seconds"]), 5)
        with neighbour(run % 2 == 1), tempfile.NamedTemporaryFile() as file:
            subprocess.run([str(self.hyperfine), "-N", "--runs", str(runs), "--export-json", file.name,
                            base, self.slower], capture_output=True, check=True)
            results = json.load(file)["results"]
        margin = 1.96 * math.hypot(*(one["stddev"] / one["mean"] for one in results)) / math.sqrt(runs)
        change = ours["changes"][0]
        seconds = sum(sum(one["times"]) for one in results)
        return float(seconds * (2 * margin / math.log(change["high"] / change["low"])) ** 2 / ours["seconds"])

    def torch(self, runs: int) -> None:
        repeat("3% in a Python function", runs // 2, self.job(), self.job(python=0.051), *STRICT)
        repeat("3% in a native function", runs // 2, self.job(), self.job(native=0.051), *STRICT)

    def tiny(self, runs: int) -> None:
        repeat("0.5% in a function", runs, self.job(), self.job(python=0.025), *STRICT, "--budget", "5m")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch")
    parser.add_argument("--hyperfine")
    parser.add_argument("trials", nargs="*")
    arguments = parser.parse_args()
    usual = ["same=100", "plain=10", *(["same_torch=30", "torch=10", "tiny=2"] if arguments.torch else [])]
    print_head("Two commands", "New side", "Verdicts", "First function", "Change, %", "Seconds",
               "Beside the neighbour")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        trials = Trials(arguments.torch, arguments.hyperfine)
        for name, runs in (trial.split("=") for trial in arguments.trials or usual):
            getattr(trials, name)(int(runs))


if __name__ == "__main__":
    main()
