"""Splits the wall time of the thread that trains into steps and phases."""

from __future__ import annotations

from threading import get_ident, get_native_id
from time import monotonic_ns

from .channel import Channel

DATA, FORWARD, BACKWARD, UPDATE, OTHER = range(5)
UNKNOWN = -1
# Posting every step would slow a small model.
NS_BETWEEN_POSTS = 20_000_000
NS_BETWEEN_POSTS_OF_A_WATCH = 500_000_000
MOST_ROWS = 400  # that fit in a message
# An optimiser that rests for so many steps of others no longer leads.
STEPS_TO_TAKE_OVER = 32


class StepClock:
    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.ns_between_posts = NS_BETWEEN_POSTS_OF_A_WATCH if channel.is_watching else NS_BETWEEN_POSTS
        self.restart()

    def restart(self) -> None:
        self.thread = get_ident()
        self.phase = OTHER
        self.since = self.posted = monotonic_ns()
        self.phase_ns = [0] * 5
        self.unseen_ns = 0  # in `OTHER`, since the batch came
        self.misses_forward = False
        self.batches = 0
        self.evaluates = False
        self.leader: int | None = None
        self.steps_of_others = 0
        self.rows: list[list[int]] = []

    def enter(self, phase: int) -> int:
        """Gives the phase that it ends."""
        now = monotonic_ns()
        ended = self.phase
        self.phase_ns[ended] += now - self.since
        if ended == OTHER:
            self.unseen_ns += now - self.since
        elif ended in (DATA, BACKWARD):
            self.unseen_ns = 0
        self.since = now
        self.phase = phase
        self.misses_forward &= phase != FORWARD
        self.channel.tags[0] = UNKNOWN if phase == OTHER and self.misses_forward else phase
        return ended

    def count_unseen_as_forward(self) -> None:
        """As a backward pass begins whose forward pass was compiled, or ran in no module."""
        self.phase_ns[OTHER] -= self.unseen_ns
        self.phase_ns[FORWARD] += self.unseen_ns
        self.misses_forward = True

    def leads(self, optimizer: object) -> bool:
        """Between two steps of any one optimiser lies one of everything, however many there are."""
        if self.leader is None:
            self.flush()
        if self.leader in (None, id(optimizer)) or self.steps_of_others >= STEPS_TO_TAKE_OVER:
            self.leader = id(optimizer)
            self.steps_of_others = 0
            return True
        self.steps_of_others += 1
        return False

    def end_step(self) -> None:
        self.enter(self.phase)
        self.rows.append([self.since, int(self.evaluates), self.batches, *self.phase_ns])
        self.phase_ns = [0] * 5
        self.unseen_ns = self.batches = 0
        self.evaluates = False
        if self.since - self.posted >= self.ns_between_posts or len(self.rows) >= MOST_ROWS:
            self.flush()

    def resume(self) -> None:
        """The time since the last step was another job's."""
        self.since = self.posted = monotonic_ns()

    def flush(self) -> None:
        if self.rows:
            self.channel.post("steps", source="backward" if self.leader is None else "optimizer",
                              thread=get_native_id(), rows=self.rows)
        self.rows = []
        self.posted = self.since
