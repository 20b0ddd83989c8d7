"""What backlash loads into a job's interpreter. The preloaded probe takes the samples; this tells it where
Python keeps its frames, and reports PyTorch's steps and layers."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Callable

from .channel import Channel
from .frames import frame_layout
from .torch_hooks import TorchHooks


class AfterImport:
    """A finder that finds nothing by itself, and calls back once a module has been imported."""

    def __init__(self, name: str, callback: Callable[[ModuleType], object]) -> None:
        self.name = name
        self.callback = callback
        self.is_searching = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != self.name or self.is_searching:
            return None
        self.is_searching = True
        try:
            spec = find_spec(name)
        finally:
            self.is_searching = False
        if spec is not None and spec.loader is not None and not isinstance(spec.loader, type):
            run = spec.loader.exec_module

            def exec_module(module: ModuleType) -> None:
                run(module)
                if module.__name__ == self.name:
                    self.callback(module)

            setattr(spec.loader, "exec_module", exec_module)
        return spec


def start() -> None:
    channel = Channel()
    channel.announce(frame_layout())
    code = os.environ.get("BACKLASH_TUNING")
    if code is not None:
        from . import tuning

    def hook(torch: ModuleType) -> None:
        if code is not None:
            tuning.FirstStep(torch, channel)
        TorchHooks(torch, channel)
        if code and "torch" in code:
            tuning.run_code(code)

    sys.meta_path.insert(0, AfterImport("torch", channel.harmless(hook)))
    if code and "torch" not in code:
        channel.harmless(tuning.run_code)(code)
