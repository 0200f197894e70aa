"""The trails that this process has open, which are sealed after all else that it does at its end."""

from __future__ import annotations

import atexit
import os
import sys
import threading
from typing import TYPE_CHECKING

from ._errors import Error, complain

if TYPE_CHECKING:
    from ._trail import Trail


class Process:
    """The child of a fork has a new one, and so meets no lock that is held."""

    def __init__(self) -> None:
        self.trails: set[Trail] = set()
        self.handlers_trails: dict[tuple[bytes, int], Trail] = {}
        self.opening = threading.RLock()  # guards handlers_trails and has_ended
        self.has_ended = False

    def end(self) -> None:
        with self.opening:
            self.has_ended = True
        for trail in self.trails.copy():
            try:
                trail.close()
            except Error as error:
                complain(f"a trail could not be sealed at exit: {error}")

    def end_after_threads(self) -> None:
        me = threading.current_thread()
        while others := [one for one in threading.enumerate() if one.is_alive() and not one.daemon and one is not me]:
            others[0].join()
        self.end()


class LastWord:
    """Any exit hook may still record. atexit drops its hooks' arguments only after it has run them all."""

    def __init__(self, process: Process) -> None:
        self._process = process
        self._pid = os.getpid()

    def __del__(self) -> None:
        if os.getpid() == self._pid:
            self._process.end()


def end_with_forked_worker(process: Process) -> None:
    """A worker that multiprocessing forked may run no exit hook, but does wait for its threads."""
    workers = sys.modules.get("multiprocessing")
    if workers is not None and workers.parent_process() is not None and workers.get_start_method(True) != "spawn":
        from multiprocessing.util import Finalize, is_exiting

        start = threading.Thread(target=process.end_after_threads, name="hats closing", daemon=False).start
        if is_exiting():
            start()
        else:
            Finalize(None, start, exitpriority=-sys.maxsize)


processes: dict[int, Process] = {}


def this_process() -> Process:
    new = Process()
    process = processes.setdefault(os.getpid(), new)
    if process is new:
        atexit.register(id, LastWord(process))
        end_with_forked_worker(process)
    return process
