#!/usr/bin/env python3
"""How far `compare` can be trusted with commands. Every second run is beside the bursty neighbour.

Records are kept in $RECORDS, if it is set.
"""

import argparse
import hashlib
import json
import math
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from common import BACKLASH, Json, print_head, print_row, report_of

HERE = Path(__file__).resolve().parent
BUILT = Path(BACKLASH).parent.parent / "benchmarks"
COMMAND = BUILT / "planted_command"
SCRIPT = HERE / "torch_lenet.py"
LIBRARY = BUILT / "libplanted_function.so"
KINDS = ("sleep", "read", "fork", "threads", "twice")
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


def record_for(name: str, run: int) -> str:
    return f"{os.environ['RECORDS']}/{name}-{run}.jsonl" if "RECORDS" in os.environ else "/dev/null"


def compare(name: str, run: int, base: str, new: str, *flags: str) -> Json:
    start = time.monotonic()
    with neighbour(run % 2 == 1):
        report = report_of("compare", "--commands", base, new, "--record", record_for(name, run), *flags)
    return {**report, "seconds": time.monotonic() - start}


def functions_named(report: Json) -> str:
    """The first place of each finding."""
    places = [finding["where"][0] for finding in report["findings"] if finding["where"]]
    return " and ".join(place.get("function", "a layer or phase") for place in places) or "none"


def verdict_of(report: Json) -> str:
    return str(report["changes"][0]["verdict"]) if report["changes"] else "failed"


def print_trial(name: str, reports: list[Json]) -> None:
    def tally(describe: Callable[[Json], str]) -> str:
        return ", ".join(f"{count} {word}" for word, count in Counter(map(describe, reports)).most_common())

    ratios = [100 * (report["changes"][0]["ratio"] - 1) for report in reports if report["changes"]]
    print_row(name, tally(verdict_of), tally(functions_named), f"{min(ratios):+.1f} to {max(ratios):+.1f}",
              *(" ".join(f"{report['seconds']:.0f}" for report in reports[half::2]) for half in (0, 1)))


def repeat(name: str, runs: int, *arguments: str) -> None:
    print_trial(name, [compare(name.replace(" ", "-"), run, *arguments) for run in range(runs)])


def seconds_of(*arguments: object) -> float:
    start = time.monotonic()
    subprocess.run([COMMAND, *map(str, arguments)], check=True)
    return time.monotonic() - start


def make_editable_repository(python: str, commits: int) -> str:
    """Gives the commit that triples the work of `augment`. Each of the others moves that function's lines."""
    def commit() -> str:
        identity = ("-c", "user.name=backlash", "-c", "user.email=backlash@localhost")
        subprocess.run(["git", "add", "."], check=True)
        subprocess.run(["git", *identity, "commit", "--quiet", "--message", "Edit the model"], check=True)
        return subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()

    module = Path("src/lenet/__init__.py")
    module.parent.mkdir(parents=True)
    shutil.copy(SCRIPT, module)
    Path("train.py").write_text("import lenet\n")
    Path("pyproject.toml").write_text('[project]\nname = "lenet"\nversion = "1"\n')
    Path(".gitignore").write_text(".venv\n*.egg-info\n__pycache__\n")
    for line in ("git init --quiet", f"{python} -m venv --system-site-packages .venv",
                 ".venv/bin/pip install --quiet --no-index --no-build-isolation --editable ."):
        subprocess.run(line.split(), check=True)
    hashes = [commit()]
    culprit = random.randint(1, commits)
    for number in range(1, commits + 1):
        old, new = ("in range(rounds)", "in range(3 * rounds)") if number == culprit else ("\ndef", "\n\ndef")
        module.write_text(module.read_text().replace(old, new))
        hashes.append(commit())
    return hashes[culprit]


class Trials:
    def __init__(self, options: argparse.Namespace) -> None:
        self.python, self.hyperfine = options.torch, options.hyperfine
        self.kinds = options.kind or KINDS
        self.budget = ("--budget", options.budget) if options.budget else ()
        self.rounds = 10 * round(10 * 0.5 / min(seconds_of("compute", 100) for _ in range(9)))
        self.slower = f"{COMMAND} compute {self.rounds} " + str(round(0.02 * 20_000 * statistics.median(
            seconds_of("compute", self.rounds) / seconds_of("compute", 0, 20_000) for _ in range(7))))
        if self.python:
            calibration = subprocess.check_output([self.python, SCRIPT, LIBRARY, "calibrate"])
            self.python_rounds, self.native_rounds = map(float, calibration.split())

    def job(self, python: float = 0.02, native: float = 0.02, script: str = "") -> str:
        """With those shares of a step in its two functions."""
        rounds = round(python * self.python_rounds), round(native * self.native_rounds)
        return f"{script or f'{self.python} {SCRIPT}'} {LIBRARY} {rounds[0]} {rounds[1]}"

    def same(self, runs: int) -> None:
        """The last kind is one program, built twice at paths of different lengths."""
        for folder in ("a", "a/much/longer/path/to/the/same/program"):
            Path(folder).mkdir(parents=True, exist_ok=True)
            source = shutil.copy(HERE / "planted_command.cpp", Path(folder).resolve())
            subprocess.run(["c++", "-std=c++20", "-O2", "-g", source, "-o", f"{folder}/program"], check=True)
        Path("data").write_text("a line of some length\n" * 200_000)
        before = fingerprint_of_files()
        rounds = self.rounds // 2
        sides = {kind: [f"{COMMAND} {kind} {rounds} && echo x >>data"] * 2 for kind in KINDS}
        sides["twice"] = [f"{place}/program compute {rounds}" for place in ("a", folder)]
        for kind in self.kinds:
            repeat(f"Identical, {kind}", runs // len(self.kinds), *sides[kind], *self.budget)
        doomed = [BACKLASH, "compare", "--record=/dev/null", "--commands", *sides["fork"]]
        with subprocess.Popen(doomed) as ours:
            time.sleep(2)
            ours.kill()
        print_row("After those and a SIGKILL, the files are the same", fingerprint_of_files() == before)

    def same_torch(self, runs: int) -> None:
        Path("best.pt").write_text("weeks of training")
        before = fingerprint_of_files()
        repeat("Identical, PyTorch", runs, self.job(), self.job(), *self.budget)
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

    def bisect(self, runs: int) -> None:
        for run in range(runs):
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                culprit = make_editable_repository(self.python, commits=30)
                start = time.monotonic()
                job = self.job(script=".venv/bin/python train.py").split()
                record = record_for("bisect", run)
                report = report_of("bisect", "HEAD~30", "HEAD", "--record", record, "--", *job)
            print_row("4% in one of 30 commits", "right" if report.get("culprit") == culprit else
                      report["bisect"]["answer"], functions_named(report), "",
                      f"{time.monotonic() - start:.0f}", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch", metavar="PYTHON")
    parser.add_argument("--hyperfine", metavar="PATH")
    parser.add_argument("--kind", action="append", choices=KINDS, help="of identical commands; default: all")
    parser.add_argument("--budget", help="for identical sides")
    parser.add_argument("trials", nargs="*", metavar="TRIAL=RUNS")
    arguments = parser.parse_args()
    with_torch = ["same_torch=30", "torch=10", "tiny=2", "bisect=1"] if arguments.torch else []
    usual = ["same=100", "plain=10", *with_torch]
    print_head("Two commands", "New side", "Verdicts", "Functions", "Change, %", "Seconds",
               "Beside the neighbour")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        trials = Trials(arguments)
        for name, runs in (trial.split("=") for trial in arguments.trials or usual):
            getattr(trials, name)(int(runs))


if __name__ == "__main__":
    main()
