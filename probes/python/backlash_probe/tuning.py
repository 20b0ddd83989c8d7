"""For `tune`: runs the lines that the user would paste, and tells what the first step computed."""

from __future__ import annotations

import os
import random
import sys
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

from .channel import Channel

IS_STILL = "BACKLASH_WITHOUT_CHANCE" in os.environ
# The message has a limit.
SUMS = 16
MOST_SKETCHES = 120


def run_code(code: str) -> None:
    # In a module, so that a model with its classes can be pickled.
    module = sys.modules["backlash_tuning"] = ModuleType("backlash_tuning")
    exec(compile(code, "<tuning>", "exec"), vars(module))


def seeders(torch: Any) -> list[tuple[Any, str]]:
    found: list[tuple[Any, str]] = [(random, "seed"), (torch, "manual_seed")]
    with suppress(ImportError):
        found.append((import_module("numpy.random"), "seed"))
    return found


def remove_chance(torch: Any) -> None:
    """What is drawn may depend on a tensor's layout, on a compiler, or on which process loads a sample."""
    usual = [getattr(owner, name) for owner, name in seeders(torch)]
    for (owner, name), seed in zip(seeders(torch), usual):
        setattr(owner, name, lambda *_, seed=seed, **__: seed(0))
    with suppress(ImportError):
        numpy: Any = import_module("numpy.random")
        numpy.default_rng = lambda *_, usual=numpy.default_rng, **__: usual(0)
    with suppress(ImportError):
        setattr(import_module("torch._inductor.config"), "fallback_random", True)
    functional = torch.nn.functional
    for name in ("dropout", "dropout1d", "dropout2d", "dropout3d", "alpha_dropout"):
        setattr(functional, name, lambda input, *_, **__: input)
    attend = functional.multi_head_attention_forward
    functional.multi_head_attention_forward = (
        lambda *given, **options: attend(*given, **{**options, "training": False}))
    fetcher = torch.utils.data._utils.fetch._MapDatasetFetcher
    batches = torch.utils.data.dataloader._BaseDataLoaderIter
    fetch, take = fetcher.fetch, batches.__next__

    def seed_all() -> None:
        for seed in usual:
            seed(0)

    def seeded_fetch(*arguments: Any) -> Any:
        seed_all()
        return fetch(*arguments)

    def take_and_seed(iterator: Any) -> Any:
        batch = take(iterator)
        seed_all()
        return batch

    fetcher.fetch, batches.__next__ = seeded_fetch, take_and_seed


class FirstStep:
    """Sketches the gradients and the update, as records/samples/sketch.hpp does a kernel's results."""

    def __init__(self, torch: Any, channel: Channel) -> None:
        from torch.optim import optimizer

        self.torch = torch
        self.channel = channel
        self.gradients: dict[str, Any] = {}
        self.weights_before: Any = None
        self.is_told = False
        for owner, name in seeders(torch):
            getattr(owner, name)(0)
        if IS_STILL:
            remove_chance(torch)
        optimizer.register_optimizer_step_pre_hook(channel.harmless(self.begin_update))
        optimizer.register_optimizer_step_post_hook(channel.harmless(self.end_update))

    def sketch(self, tensor: Any) -> Any:
        """By the elements' places, whatever their layout in memory."""
        values = tensor.detach().to_dense().reshape(-1).real.double()
        rows = self.torch.nn.functional.pad(values, (0, -len(values) % SUMS)).view(-1, SUMS)
        return self.torch.arange(1, len(rows) + 1, dtype=rows.dtype).square().sin() @ rows

    def weights_of(self, optimizer: Any) -> list[Any]:
        return [weight for group in optimizer.param_groups for weight in group["params"] if weight.is_cpu]

    def begin_update(self, optimizer: Any, *_: Any) -> None:
        if self.weights_before is not None:
            return
        weights = self.weights_of(optimizer)
        self.weights_before = sum(map(self.sketch, weights))
        for number, weight in enumerate(weights):
            # A bias before a normalisation has only rounding for a gradient, so such vectors are pooled.
            name = str(number % MOST_SKETCHES) if weight.dim() > 1 else "vectors"
            if weight.grad is not None:
                self.gradients[name] = self.gradients.get(name, 0) + self.sketch(weight.grad)

    def end_update(self, optimizer: Any, *_: Any) -> None:
        if self.is_told or not self.weights_of(optimizer) or os.environ.get("RANK", "0") != "0":
            return
        self.is_told = True
        update = sum(map(self.sketch, self.weights_of(optimizer))) - self.weights_before

        def listed(sums: Any) -> list[float]:
            return [float(f"{value:.6g}") for value in sums.nan_to_num(1e30, 1e30, -1e30).tolist()]

        self.channel.post("first_step", update={"all": listed(update)},
                          gradients={name: listed(sums) for name, sums in self.gradients.items()})
