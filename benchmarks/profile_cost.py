#!/usr/bin/env python3
"""What profiling costs resnet18. Run it with a Python that has torchvision: profile_cost.py [PY_SPY].

Each way is switched on and off within one process, in random order, until its trimmed mean has a standard
error of 0.3%, or of a twentieth of a large cost.
"""

import ctypes
import gc
import math
import os
import random
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any

import torch

from common import BACKLASH, print_head, print_row
from torch_models import Training

WANTED_ERROR = 0.003
FEWEST_ROUNDS = 30
MOST_SECONDS = float(os.environ.get("MOST_SECONDS", 600))
PR_SET_PTRACER = 0x59616d61
libc = ctypes.CDLL("libc.so.6")  # past the probe, which stops sampling if a handler is set through it

Way = Callable[[], AbstractContextManager[Any]]


@contextmanager
def without_backlash(hooks: Any) -> Iterator[None]:
    """Its process is stopped, its signal ignored, and its hooks do nothing."""
    handler = ctypes.create_string_buffer(256)
    libc.sigaction(signal.SIGURG, None, handler)
    libc.signal(signal.SIGURG, ctypes.c_void_p(signal.SIG_IGN))
    os.kill(int(os.environ["PROFILER"]), signal.SIGSTOP)
    hooks.channel.is_open = False
    yield
    hooks.channel.is_open = True
    os.kill(int(os.environ["PROFILER"]), signal.SIGCONT)
    libc.sigaction(signal.SIGURG, handler, None)


@contextmanager
def with_backlash(hooks: Any, times_layers: bool) -> Iterator[None]:
    """In a profile, only some steps have their layers timed. Here all have, or none."""
    layers = hooks.layers
    end_step = layers.end_step

    def switch_layers(is_on: bool) -> None:
        layers.is_on = is_on
        hooks.ignore_modules()
        hooks.listen_to_modules()

    def end_step_and_go_on(evaluates: bool) -> None:
        end_step(evaluates)
        layers.is_on = times_layers

    layers.end_step = end_step_and_go_on
    switch_layers(times_layers)
    yield
    layers.end_step = end_step
    switch_layers(False)


@contextmanager
def with_py_spy(*command: str) -> Iterator[None]:
    libc.prctl(PR_SET_PTRACER, ctypes.c_long(-1))
    with subprocess.Popen([*command, "--pid", str(os.getpid()), "--output", "/dev/null", "--format", "raw"],
                          stdout=subprocess.PIPE) as spy:
        assert spy.stdout
        spy.stdout.readline()  # it has attached
        yield
        spy.send_signal(signal.SIGINT)
        spy.communicate()


def trimmed_mean(values: list[float]) -> tuple[float, float]:
    """Without a fifth at each end, and its standard error by Yuen."""
    cut = len(values) // 5
    kept = sorted(values)[cut:-cut]
    winsorised = kept + cut * [kept[0], kept[-1]]
    return statistics.mean(kept), statistics.stdev(winsorised) * math.sqrt(len(values)) / len(kept)


def print_cost(name: str, training: Training, off: Way, on: Way) -> None:
    def turn(way: Way) -> float:
        with way():
            return sum(training.step().values())

    def is_known() -> bool:
        size, error = trimmed_mean(changes)
        return error <= max(WANTED_ERROR, size / 20)

    changes: list[float] = []
    end = time.monotonic() + MOST_SECONDS
    while len(changes) < FEWEST_ROUNDS or not (is_known() or time.monotonic() > end):
        seconds = {way: turn(way) for way in random.sample([off, on], 2)}
        changes.append(math.log(seconds[on] / seconds[off]))
    plain = statistics.mean(changes), statistics.stdev(changes) / math.sqrt(len(changes))
    estimates = [f"{math.expm1(size):+.2%} ({error:.2%})" for size, error in (trimmed_mean(changes), plain)]
    print_row(name, len(changes), *estimates)


def main() -> None:
    is_profiled = "PROFILER" in os.environ
    if not is_profiled:
        print_head("The cost to resnet18, with standard errors", "Way", "Rounds", "Trimmed mean", "Mean")
        profiling = [BACKLASH, "profile", "--duration=1h", "--record=/dev/null", "--output=/dev/null"]
        job = [sys.executable, __file__]
        subprocess.run(["sh", "-c", 'PROFILER=$$ exec "$@" 2>&1', "sh", *profiling, "--", *job], check=True)
    training = Training("resnet18")
    for _ in range(10):
        training.step()
    if is_profiled:
        hooks = next(one for one in gc.get_objects() if type(one).__name__ == "TorchHooks")
        for name, times_layers in (("backlash, samples and phases", False), ("backlash, with layers", True)):
            print_cost(name, training, partial(without_backlash, hooks),
                       partial(with_backlash, hooks, times_layers))
        return
    print_cost("torch.profiler, without its report", training, nullcontext, torch.profiler.profile)
    for spy in sys.argv[1:]:
        print_cost("py-spy", training, nullcontext, partial(with_py_spy, spy, "record"))
        print_cost("py-spy --native", training, nullcontext, partial(with_py_spy, spy, "record", "--native"))


if __name__ == "__main__":
    main()
