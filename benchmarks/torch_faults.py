#!/usr/bin/env python3
"""Training loops with the faults that users write, and healthy ones: torch_faults.py LOOP SECONDS [SIZE].

None prints its progress. SIZE scales the fault of `summed_list`, and seeds a healthy loop."""

import gc
import json
import os
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import count
from typing import Any

import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from torch_job import load

SECONDS = float(sys.argv[2])
SIZE = float(sys.argv[3]) if len(sys.argv) > 3 else 1
START = time.monotonic()
IMAGES = load("images-idx3", 16).view(-1, 1, 28, 28)[:20000] / 255
LABELS = load("labels-idx1", 8).long()[:20000]


def steps() -> Iterator[int]:
    for step in count(1):
        if time.monotonic() > START + SECONDS:
            return
        yield step


def batches(dataset: Any = None, size: int = 64, workers: int = 0) -> Iterator[Any]:
    examples = dataset or TensorDataset(IMAGES, LABELS)
    while True:
        yield from DataLoader(examples, size, shuffle=True, num_workers=workers)


class Classifier:
    def __init__(self, *layers: nn.Module, rate: float = 1e-3) -> None:
        self.model = nn.Sequential(*layers or (
            nn.Conv2d(1, 16, 5), nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(16, 32, 5), nn.ReLU(), nn.MaxPool2d(2),
            nn.Flatten(), nn.Linear(512, 10)))
        self.optimizer = torch.optim.Adam(self.model.parameters(), rate)
        self.batches = batches()
        self.mean_loss = 0

    def learn(self) -> Any:
        inputs, labels = next(self.batches)
        self.outputs = self.model(inputs)
        loss = nn.functional.cross_entropy(self.outputs, labels)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return loss


def total_loss() -> None:
    job, total = Classifier(), torch.zeros(())
    for _ in steps():
        total += job.learn()  # total_loss


def summed_list() -> None:
    job, losses = Classifier(), [torch.zeros(())]
    for step in steps():
        loss = job.learn()
        if len(losses) < SIZE * step:
            losses.append(loss.detach())
        job.mean_loss = sum(losses) / len(losses)  # summed_list


def growing_tensor() -> None:
    job, outputs = Classifier(), torch.empty(0, 10)
    for _ in steps():
        job.learn()
        outputs = torch.cat([outputs, job.outputs.detach()])  # growing_tensor


def hook_in_each_step() -> None:
    job = Classifier()
    head = job.model[7]
    for _ in steps():
        head.register_forward_hook(lambda *call: setattr(head, "norm", call[2].norm()))  # hook_in_each_step
        job.learn()


def kept_graph() -> None:
    cell, state = nn.GRU(32, 96), None
    for _ in steps():
        outputs, state = cell(torch.randn(6, 8, 32), state)
        outputs.abs().mean().backward(retain_graph=True)  # kept_graph


def varied_shapes() -> None:
    job = Classifier(nn.Conv1d(64, 128, 5), nn.AdaptiveAvgPool1d(1), nn.Flatten())
    job.batches = ((torch.randn(4, 64, random.randrange(50, 4000)), LABELS[:4]) for _ in count())
    for _ in steps():
        job.learn()


def ever_more_objects() -> None:
    job, history = Classifier(), []
    for step in steps():
        job.learn()
        history += [{"step": step, "scores": row} for row in job.outputs.tolist()]  # ever_more_objects
        if step % 20 == 0:
            gc.collect()  # ever_more_objects


def growing_checkpoint() -> None:
    job, predictions = Classifier(), []
    with tempfile.TemporaryDirectory() as folder:
        for step in steps():
            job.learn()
            predictions.append(job.outputs.detach().argmax(1))
            if step % 25 == 0:
                state = {"model": job.model.state_dict(), "predictions": predictions}
                torch.save(state, f"{folder}/last.pt")  # growing_checkpoint


def growing_dataset() -> None:
    class Logged(TensorDataset):  # type: ignore[misc]
        seen: list[int] = []

        def __getitem__(self, index: int) -> Any:
            if index % 4 == 0 and self.seen.count(index) < 1000:  # growing_dataset
                self.seen.append(index)
            return super().__getitem__(index)

    job = Classifier()
    job.batches = batches(Logged(IMAGES, LABELS))
    for _ in steps():
        job.learn()


def denormals() -> None:
    job = Classifier(nn.Flatten(), nn.Linear(784, 1024), nn.ReLU(), nn.Linear(1024, 1024), nn.ReLU(),
                     nn.Linear(1024, 10), rate=3e-3)
    job.batches = batches(size=32)
    for _ in steps():
        job.learn()


def too_many_threads() -> None:
    torch.set_num_threads(4 * len(os.sched_getaffinity(0)))
    job = Classifier()
    for _ in steps():
        job.learn()


def changed_affinity() -> None:
    job = Classifier()
    while time.monotonic() < START + SECONDS / 2:
        job.learn()
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), {min(os.sched_getaffinity(0))})
    for _ in steps():
        job.learn()


class Reader(nn.Module):  # type: ignore[misc]
    def __init__(self, body: nn.Module) -> None:
        super().__init__()
        self.rows, self.body, self.head = nn.Linear(28, 64), body, nn.Linear(64, 10)

    def forward(self, images: Any) -> Any:
        states = self.body(self.rows(images[:, 0, :random.randint(8, 28)]))
        return self.head((states[0] if isinstance(states, tuple) else states).mean(1))


def healthy() -> None:
    """With a warm-up, evaluations, checkpoints and a log. Two of its three models meet varying lengths."""
    random.seed(SIZE)
    bodies = [nn.LSTM(64, 64, batch_first=True), nn.TransformerEncoderLayer(64, 4, 256, batch_first=True)]
    job = Classifier(*[[], *([Reader(body)] for body in bodies)][int(SIZE) % 3])
    job.batches = batches(workers=int(SIZE) % 4 == 3)
    schedule = torch.optim.lr_scheduler.LinearLR(job.optimizer, 0.01, total_iters=500)
    between_evaluations, between_checkpoints = random.choice([100, 400, 1500]), random.choice([50, 300, 1000])
    losses = []
    with tempfile.TemporaryDirectory() as folder, open(f"{folder}/log", "w") as log:
        for step in steps():
            losses.append(job.learn().item())
            schedule.step()
            print(json.dumps({"step": step, "loss": sum(losses[-100:]) / 100}), file=log)
            if step % between_evaluations == 0:
                job.model.eval()
                with torch.no_grad():
                    losses[-1] = sum(job.model(images).mean().item() for images in IMAGES[:5000].split(250))
                job.model.train()
            if step % between_checkpoints == 0:
                torch.save([job.model.state_dict(), job.optimizer.state_dict()], f"{folder}/last.pt")


if __name__ == "__main__":
    globals()[sys.argv[1]]()
