"""The experiments of `watch --prove` that only Python can make. probes/preload/switches.hpp has the rest."""

from __future__ import annotations

import gc
from typing import Any

from .channel import Channel

AS_IT_WAS, KEEP_FROZEN, KEEP_THAWED = 0, -1, -2


class Switches:
    def __init__(self, torch: Any, channel: Channel) -> None:
        self.torch = torch
        self.probe = channel.probe
        self.state = AS_IT_WAS
        self.usual_threads = 0
        self.can_freeze = True
        self.has_frozen = False

    def after_step(self, may_compile: bool) -> None:
        # Another number of threads would have the model compiled again.
        threads = 0 if may_compile else self.torch.get_num_threads()
        wanted = self.probe.backlash_switch(threads, self.can_freeze)
        if wanted == self.state and (wanted != AS_IT_WAS or not self.has_frozen):
            return
        self.put_back()
        if wanted == KEEP_FROZEN and not self.freeze():
            return
        if wanted > 0:
            self.usual_threads = self.torch.get_num_threads()
            self.torch.set_num_threads(wanted)
        if wanted == AS_IT_WAS and self.has_frozen:
            self.has_frozen = False
            gc.collect()  # Thawing has made all objects old, and those are seldom looked at.
        self.state = wanted

    def freeze(self) -> bool:
        # Thawing would also thaw what the job has frozen. Some Pythons keep a few hundred objects there.
        self.can_freeze = gc.get_freeze_count() < 2000
        if self.can_freeze:
            self.has_frozen = True
            gc.collect(1)
            gc.freeze()
        return self.can_freeze

    def interrupt(self) -> None:
        """The next step may be long in coming."""
        self.put_back()
        self.probe.backlash_switch_off()

    def put_back(self) -> None:
        if self.state == KEEP_FROZEN:
            gc.unfreeze()
        elif self.state > 0 and self.torch.get_num_threads() == self.state:
            self.torch.set_num_threads(self.usual_threads)
        self.state = AS_IT_WAS
