"""Watch the runner from outside. A step that passes a limit is stopped, and the notebook rerun without it.

Nothing the runner sends is trusted: only step names, fault names from a fixed list, and passes are kept.
"""

import builtins
import contextlib
import json
import re
import subprocess
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import psutil

from .collect import Ungradable
from .manifest import Manifest
from .sandbox import python_command

TICK = 0.05  # seconds between looks at the runner
START_SECONDS = 120
IDLE_FACTOR = 5  # a step that waits instead of computing is given this many times the limit
STEPS_PER_SUBMISSION = 20  # a whole submission may take this many times the limit
MAX_RUNS = 12
MAX_PROCESSES = 32
MAX_EVENTS = 50_000
MAX_LINE = 10_000

STEP = re.compile(r"[0-9]{1,5}:[0-9]{1,5}|q[0-9]{1,3}_[0-9]{1,3}")
ERRORS = {name for name in dir(builtins) if name.endswith(("Error", "Exception", "Exit", "Interrupt"))}
KINDS = ERRORS | {"wrong", "blank", "ready-made"}


@dataclass(frozen=True)
class Limits:
    seconds: float = 30  # of processor time, for one statement or one test
    megabytes: int = 2048
    sandboxed: bool = True


@dataclass
class Outcome:
    passed: dict[str, list[bool]] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)  # step -> what went wrong
    flooded: bool = False


class Stopped(Exception):
    """The instructor interrupted the run."""


def supervise(job: Path, manifest: Manifest, limits: Limits, stop: threading.Event) -> Outcome:
    """Grade the notebook in `job`."""
    skipped: dict[str, str] = {}
    budget = limits.seconds * STEPS_PER_SUBMISSION
    flooded = False
    for _ in range(MAX_RUNS):
        settings = {"memory": limits.megabytes * 2**20, "skip": list(skipped)}
        (job / "settings.json").write_text(json.dumps(settings), encoding="utf-8")
        run = _Run(job, manifest, limits)
        kind = run.watch(budget, stop)
        flooded |= run.outcome.flooded
        if run.outcome.passed:
            return Outcome(run.outcome.passed, run.outcome.faults | skipped, flooded)
        budget -= run.used
        if budget <= 0:
            raise Ungradable("stopped", "The notebook as a whole ran out of time.")
        skipped |= dict.fromkeys(_rest_of_question(run.step, manifest), "skipped")
        skipped[run.step] = kind
    raise Ungradable("stopped", f"The notebook crashed or passed a limit in {MAX_RUNS} different places.")


def _rest_of_question(step: str, manifest: Manifest) -> list[str]:
    """A function that never returns would use up the limit again in each later test."""
    for question in manifest.autograded:
        steps = [f"{question.name}_{index}" for index in range(len(question.cases))]
        if step in steps:
            return steps[steps.index(step) :]
    return []


class _Run:
    def __init__(self, job: Path, manifest: Manifest, limits: Limits) -> None:
        self.limits = limits
        self.cases = {question.name: len(question.cases) for question in manifest.autograded}
        self.outcome = Outcome()
        self.step = ""
        self.used = 0.0
        self.startup_text = ""
        command, environment = python_command(job, limits.sandboxed)
        self.process = psutil.Popen(
            command,
            env=environment,
            cwd=job,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # Ctrl+C must reach us, and not look like the notebook crashing
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same, on Windows
        )
        self.listener = threading.Thread(target=self._listen, args=[self.process.stdout], daemon=True)
        self.listener.start()

    def watch(self, budget: float, stop: threading.Event) -> str:
        """Wait for the end, and say what ended it if it was not the last test."""
        try:
            kind = self._wait(budget, stop)
        finally:
            for process in self._family():
                with contextlib.suppress(psutil.Error):
                    process.kill()
            self.process.wait()
            self.listener.join(timeout=5)
        if stop.is_set() and not self.outcome.passed:
            raise Stopped
        if not self.step:
            raise OSError(
                f"Otter did not start ({kind}); is --memory large enough?\n{self.startup_text}".strip()
            )
        return kind

    def _wait(self, budget: float, stop: threading.Event) -> str:
        # Processor time and counted ticks, not the clock: a busy or sleeping computer costs no marks.
        step, in_step, before = "", 0.0, 0.0
        while self.process.poll() is None and self.listener.is_alive() and not stop.wait(TICK):
            family = self._family()
            seconds, memory = _usage(family)
            if self.step != step:
                step, in_step = self.step, 0.0
            spent = max(seconds - before, TICK / IDLE_FACTOR)
            before = seconds
            in_step += spent
            self.used += spent if step else 0
            if memory > self.limits.megabytes * 2**20:
                return "MemoryError"
            if len(family) > MAX_PROCESSES:
                return "processes"
            if in_step > (self.limits.seconds if step else START_SECONDS) or self.used > budget:
                return "time"
        return "crash"

    def _family(self) -> list[psutil.Process]:
        try:
            return [self.process, *self.process.children(recursive=True)]
        except psutil.Error:
            return []

    def _listen(self, stream: IO[bytes]) -> None:
        with stream:
            for _ in range(MAX_EVENTS):
                line = stream.readline(MAX_LINE)
                if not line or self.outcome.passed:
                    return
                try:
                    self._accept(json.loads(line))
                except (ValueError, RecursionError):
                    if not self.step:  # before any of the student's code has run
                        self.startup_text += line.decode(errors="replace")

    def _accept(self, event: object) -> None:
        match event:
            case ["step", str(step)] if STEP.fullmatch(step):
                self.step = step
                self.outcome.faults.pop(step, None)
            case ["fault", str(step), str(kind)] if step == self.step and kind in KINDS:
                self.outcome.faults[step] = kind
            case ["flood"]:
                self.outcome.flooded = True
            case ["done", dict(passed)]:
                counts = {name: len(cases) for name, cases in passed.items() if isinstance(cases, list)}
                if counts == self.cases:
                    self.outcome.passed = {name: [case is True for case in passed[name]] for name in counts}


def _usage(family: list[psutil.Process]) -> tuple[float, int]:
    """Processor seconds and bytes of memory, over every process."""
    seconds, memory = 0.0, 0
    for process in family:
        with contextlib.suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])
            memory += process.memory_info().rss
    return seconds, memory
