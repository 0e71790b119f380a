"""Lends each trial a slot, and makes no more slots than the machine has room for."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from skills_eval.agents.openclaw.blueprint import Blueprint
from skills_eval.agents.openclaw.slot import Slot
from skills_eval.environments.throwaway.cleanup import temporary_root
from skills_eval.model.errors import RunStopped

MAX_GATEWAYS = 4
BYTES_PER_GATEWAY = 3 * 2**30  # it holds about 1.2 GB, and its trial and the user need room too


def gateway_limit() -> int:
    by_memory = psutil.virtual_memory().available // BYTES_PER_GATEWAY
    return max(1, min(MAX_GATEWAYS, by_memory, os.cpu_count() or 1))


class SlotPool:
    """Safe to use from many threads. A trial waits while every slot is taken."""

    def __init__(self, blueprint: Blueprint, limit: int) -> None:
        self.slots: dict[Path, Slot] = {}  # by workspace
        self._blueprint = blueprint
        self._limit = limit
        self._idle: list[Slot] = []
        self._changed = threading.Condition()
        self._closed = False
        self._resources = ExitStack()
        self._root = self._resources.enter_context(temporary_root())

    @contextmanager
    def reserve(self) -> Iterator[Path]:
        """Yields the workspace of a slot that no other trial has."""
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._idle or self._has_room())
            if self._closed:
                raise RunStopped("The run was stopped.")
            slot = self._idle.pop() if self._idle else self._new_slot()
        try:
            yield slot.layout.path
        finally:
            slot.end_trial()
            with self._changed:
                self._idle.append(slot)
                self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._resources.close()

    def _has_room(self) -> bool:
        return len(self.slots) < self._limit

    def _new_slot(self) -> Slot:
        slot = Slot(self._blueprint, self._root / str(len(self.slots)))
        self._resources.callback(slot.close)
        self.slots[slot.layout.path] = slot
        return slot
