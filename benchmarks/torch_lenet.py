#!/usr/bin/env python3
"""A PyTorch script to compare: torch_lenet.py LIBRARY PYTHON_ROUNDS NATIVE_ROUNDS. With `calibrate` for the
rounds, it prints how many of each take as long as a step."""

import ctypes
import itertools
import statistics
import sys
from collections.abc import Callable
from timeit import timeit

import torch
from torch import nn

native = ctypes.CDLL(sys.argv[1])
native.checksum.argtypes = (ctypes.c_long,)
torch.manual_seed(0)
model = nn.Sequential(nn.Conv2d(1, 20, 5), nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(20, 50, 5), nn.ReLU(),
                      nn.MaxPool2d(2), nn.Flatten(), nn.Linear(800, 500), nn.ReLU(), nn.Linear(500, 10))
optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
examples = torch.utils.data.TensorDataset(torch.randn(4096, 1, 28, 28), torch.randint(10, (4096,)))
loader = torch.utils.data.DataLoader(examples, 64, shuffle=True)
batches = itertools.chain.from_iterable(itertools.repeat(loader))


def augment(rounds: int) -> int:
    total = 0
    for number in range(rounds):
        total += number * number % 7
    return total


def step(python_rounds: int = 0, native_rounds: int = 0) -> None:
    images, labels = next(batches)
    augment(python_rounds)
    native.checksum(native_rounds)
    nn.functional.cross_entropy(model(images), labels).backward()
    optimizer.step()
    optimizer.zero_grad()


def rounds_in_a_step(work: Callable[[int], object], rounds: int) -> float:
    times = [(timeit(step, number=1), timeit(lambda: work(rounds), number=1)) for _ in range(99)]
    return rounds * statistics.median(whole / part for whole, part in times)


if sys.argv[2] == "calibrate":
    print(rounds_in_a_step(augment, 10_000), rounds_in_a_step(native.checksum, 100))
else:
    for count in itertools.count(1):
        step(int(sys.argv[2]), int(sys.argv[3]))
        if count % 200 == 0:
            torch.save(model.state_dict(), "best.pt")
