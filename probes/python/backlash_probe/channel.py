"""The way to backlash, through the preloaded probe. records/samples/job_messages.hpp lists the messages."""

from __future__ import annotations

import ctypes
import gc
import json
from typing import Any, Callable


class Channel:
    def __init__(self) -> None:
        # As a PyDLL its calls keep the GIL, so they hand it to no other thread of the job.
        self.probe = ctypes.PyDLL(None)
        self.probe.backlash_post.argtypes = (ctypes.c_char_p, ctypes.c_size_t)
        # The phase and the layer's pass, which the probe copies into each sample.
        self.tags = (ctypes.c_int32 * 2).in_dll(self.probe, "backlash_tags")
        self.is_open = True
        self.is_watching = bool(self.probe.backlash_is_watching())
        self.probe.backlash_collection.argtypes = (ctypes.c_wchar_p, ctypes.py_object)
        gc.callbacks.append(self.probe.backlash_collection)

    def announce(self, layout: list[int]) -> None:
        fields = [ctypes.addressof(self.tags), *layout]
        self.probe.backlash_python((ctypes.c_int64 * len(fields))(*fields), len(fields))

    def post(self, kind: str, **fields: object) -> None:
        text = json.dumps({"kind": kind, **fields}, separators=(",", ":")).encode()
        if not self.probe.backlash_post(text, len(text)):
            self.is_open = False

    def harmless(self, hook: Callable[..., object]) -> Callable[..., None]:
        """A fault in the hook turns all hooks off, and never reaches the job."""
        def guarded(*arguments: Any) -> None:
            if not self.is_open:
                return
            try:
                hook(*arguments)
            except RecursionError:  # There is no room to say so.
                self.is_open = False
            except Exception as error:
                self.is_open = False
                self.tags[:] = [-1, -1]
                self.post("fault", error=repr(error))
        return guarded
