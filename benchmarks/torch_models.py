#!/usr/bin/env python3
"""PyTorch jobs to profile: torch_models.py MODEL [hot-line|slow-loader]. Each step prints its phases in
seconds, by timers of its own. With `layers` in that place, it prints torch.profiler's time for each layer."""

import json
import statistics
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import torch
import torchvision
from torch import nn

CLASSES = 100
WORDS = 1000


class Language(nn.Module):  # type: ignore[misc]
    def __init__(self, body: nn.Module) -> None:
        super().__init__()
        self.embedding, self.body, self.head = nn.Embedding(WORDS, 256), body, nn.Linear(256, CLASSES)

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        states = self.body(self.embedding(words))
        return self.head((states[0] if isinstance(states, tuple) else states).mean(1))


class Examples(torch.utils.data.TensorDataset):  # type: ignore[misc]
    seconds_to_load = 0.0

    def __getitem__(self, index: int) -> Any:
        if self.seconds_to_load:
            time.sleep(self.seconds_to_load)
        return super().__getitem__(index)


class Training:
    def __init__(self, name: str, has_slow_loader: bool = False) -> None:
        torch.manual_seed(0)
        inputs = torch.randint(WORDS, (512, 64))
        if name == "lstm":
            self.model = Language(nn.LSTM(256, 256, 2, batch_first=True))
        elif name == "transformer":
            layer = nn.TransformerEncoderLayer(256, 4, 1024, batch_first=True)
            self.model = Language(nn.TransformerEncoder(layer, 3))
        else:
            self.model = torchvision.models.get_model(name, num_classes=CLASSES)
            inputs = torch.randn(512, 3, 96, 96)
        examples = Examples(inputs, torch.randint(CLASSES, (len(inputs),)))
        examples.seconds_to_load = 0.03 * has_slow_loader
        self.loader = torch.utils.data.DataLoader(examples, 8, shuffle=True, num_workers=int(has_slow_loader))
        self.batches = self.epochs()
        self.optimizer = torch.optim.SGD(self.model.parameters(), lr=1e-3, momentum=0.9)

    def epochs(self) -> Iterator[Any]:
        while True:
            yield from self.loader

    def step(self, additions: int = 0) -> dict[str, float]:
        marks = [time.perf_counter()]
        inputs, labels = next(self.batches)
        marks.append(time.perf_counter())
        loss = nn.functional.cross_entropy(self.model(inputs), labels)
        marks.append(time.perf_counter())
        loss.backward()
        marks.append(time.perf_counter())
        self.checksum = sum(number * number for number in range(additions))
        marks.append(time.perf_counter())
        self.optimizer.step()
        self.optimizer.zero_grad()
        marks.append(time.perf_counter())
        phases = ("data", "forward", "backward", "other", "update")
        return {phase: end - start for phase, start, end in zip(phases, marks, marks[1:])}


def layers_in_one_step(training: Training) -> Counter[str]:
    """A backward node belongs to the layer whose operator has its sequence number."""
    with torch.profiler.profile() as profiler:
        training.step()
    ms: Counter[str] = Counter()
    owners = {}
    for event in sorted(profiler.events(), key=lambda event: float(event.time_range.start)):
        outer = event.cpu_parent
        while outer is not None and not outer.name.startswith("layer "):
            outer = outer.cpu_parent
        if event.name.startswith("layer "):
            ms[event.name] += event.cpu_time_total / 1000
            if outer is not None:
                ms[outer.name] -= event.cpu_time_total / 1000
        elif outer is not None:
            owners[event.sequence_nr] = outer.name
        elif event.name.startswith("autograd::engine") and event.sequence_nr >= 0:
            ms[owners.get(event.sequence_nr, "")] += event.cpu_time_total / 1000
    return ms


def layers_by_profiler(training: Training) -> dict[str, float]:
    spans: list[Any] = []
    for name, module in training.model.named_modules():
        module.register_forward_pre_hook(
            lambda *_, name=name: spans.append(torch.profiler.record_function(f"layer {name}").__enter__()))
        module.register_forward_hook(lambda *_: spans.pop().__exit__(None, None, None))
    times = defaultdict(list)
    for _ in range(15):
        for name, ms in layers_in_one_step(training).items():
            times[name.removeprefix("layer ")].append(ms)
    return {name: statistics.median(all_ms) for name, all_ms in times.items() if name}


def main() -> None:
    training = Training(sys.argv[1], "slow-loader" in sys.argv)
    if "layers" in sys.argv:
        return print(json.dumps(layers_by_profiler(training)))
    additions = 1000 * ("hot-line" in sys.argv)
    while "--in-turns" not in sys.argv or sys.stdin.readline():
        seconds = training.step(additions)
        print(json.dumps(seconds), flush=True)
        # The line is to take 30% of the step, on any machine.
        additions = int(additions * 3 / 7 * (sum(seconds.values()) / seconds["other"] - 1))


if __name__ == "__main__":
    main()
