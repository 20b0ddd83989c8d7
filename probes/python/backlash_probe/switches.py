"""The experiments of `watch --prove` that only Python can make. probes/preload/switches.hpp has the rest."""

from __future__ import annotations

import gc
from typing import Any

from .channel import Channel

AS_IT_WAS = 0
KEEP_FROZEN = -1


class Switches:
    def __init__(self, torch: Any, channel: Channel) -> None:
        self.torch = torch
        self.switch = channel.probe.backlash_switch
        self.switch_off = channel.probe.backlash_switch_off
        self.state = AS_IT_WAS
        self.usual_threads = 0
        self.can_freeze = True

    def after_step(self) -> None:
        wanted = self.switch(self.torch.get_num_threads(), self.can_freeze)
        if wanted == self.state:
            return
        self.put_back()
        if wanted == KEEP_FROZEN:
            # Thawing would also thaw what the job has frozen. Some Pythons keep a few hundred objects there.
            self.can_freeze = gc.get_freeze_count() < 2000
            if not self.can_freeze:
                return
            gc.freeze()
        elif wanted != AS_IT_WAS:
            self.usual_threads = self.torch.get_num_threads()
            self.torch.set_num_threads(wanted)
        self.state = wanted

    def finish(self) -> None:
        """No further step will end the turn."""
        self.put_back()
        self.switch_off()

    def put_back(self) -> None:
        if self.state == KEEP_FROZEN:
            gc.unfreeze()
        elif self.state != AS_IT_WAS and self.torch.get_num_threads() == self.state:
            self.torch.set_num_threads(self.usual_threads)
        self.state = AS_IT_WAS
