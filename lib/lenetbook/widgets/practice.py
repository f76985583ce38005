"""The practice test: twelve mixed questions, with new numbers each time."""

from dataclasses import dataclass
from functools import partial
from html import escape
from typing import Any

import numpy as np

from lenetbook.exercises.numerals import read_number
from lenetbook.exercises.practice import LENGTH, Question, n, paper
from lenetbook.widgets import links
from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts.markup import bar, readout, stack, tag

TESTS = 9999
MARKS = {None: ("", ""), True: (" ✓", ", right"), False: (" ✗", ", missed")}  # seen, and read aloud


@dataclass
class Attempt:
    chapter: int
    question: Question
    typed: str = ""
    verdict: str = ""
    right_at_once: bool | None = None  # None until it is answered or given up
    shown: bool = False  # the working

    def check(self) -> None:
        result = self.question.number.check(self.typed)
        self.verdict, self.shown = result.message, self.shown or result.passed
        try:
            read_number(self.typed, percent=0.01)
        except ValueError:  # a slip of the keyboard is no attempt
            return
        if self.right_at_once is None:
            self.right_at_once = result.passed

    def show(self) -> None:
        self.shown, self.right_at_once = True, bool(self.right_at_once)


class PracticeTest(Widget):
    """`number` chooses the test, so that a class can all take the same one."""

    title = "Practice test"

    def __init__(self, number: int | None = None) -> None:
        self.tests: dict[int, list[Attempt]] = {}  # going back to a test finds its answers
        self.test, self.place = number, 0
        super().__init__()

    def begin(self) -> None:
        self.test, self.place = int(np.random.default_rng().integers(1, TESTS + 1)), 0

    def attempts(self, test: int) -> list[Attempt]:
        if test not in self.tests:
            self.tests[test] = [Attempt(*asked) for asked in paper(test)]
        return self.tests[test]

    def answers(self) -> list[list[Any]]:
        """For a link: each question that has been tried."""
        return [
            [test, place, it.typed, bool(it.verdict), it.right_at_once, it.shown]
            for test, attempts in sorted(self.tests.items())
            for place, it in enumerate(attempts)
            if it.verdict or it.shown
        ]

    def use_answers(self, given: Any) -> None:
        what, flags = "a list of answers, each of six parts", [None, False, True]
        for answer in links.listed(given, what):
            test, place, typed, *marks = links.listed(answer, what, 6)
            is_checked, right, shown = (links.among(flags, flags, mark) for mark in marks)
            it = self.attempts(links.number(test, 1, TESTS, True))[links.number(place, 0, LENGTH - 1, True)]
            it.typed = links.text(typed, 200)
            if is_checked:
                it.check()
            it.right_at_once, it.shown = right, bool(shown)

    def draw(self) -> str:
        self.keep_as("test", self.test, lambda it: setattr(self, "test", links.number(it, 1, TESTS, True)))
        self.keep("place", 0, LENGTH - 1)
        self.keep_as("answers", self.answers(), self.use_answers)
        if self.test is None:
            words = (
                f"{LENGTH} questions from the whole book. Allow half an hour, with paper and a calculator."
            )
            return stack(tag("div", words), bar(self.button("begin", "Start a test", self.begin)))
        attempts = self.attempts(self.test)
        this = attempts[self.place]
        box = self.text("typed", "Your answer", ["2", "<b>"], then=this.check, at=(vars(this), "typed"))
        lines = [escape(this.verdict)] * bool(this.verdict)
        if this.shown:
            lines.append(f"{this.question.working} The answer is <b>{n(this.question.answer)}</b>.")
        return stack(
            bar(*(self._tab(place, attempt) for place, attempt in enumerate(attempts))),
            tag("div", this.question.words, style="font-size:17px;min-height:3em;max-width:36em"),
            bar(
                box,
                self.button("check", "Check", this.check),
                self.button("show", "Show the working", this.show, not this.shown),
                self.button("next", "Next", partial(self._go, self.place + 1), self.place + 1 < LENGTH),
            ),
            readout(*lines or ["Give three decimals, or type the arithmetic, such as 0.4 * (1 - 0.3^2)."]),
            tag("div", self._score(attempts), class_="lw-caption"),
            bar(
                self.number("test", "Test number", 1, TESTS, then=partial(self._go, 0)),
                self.button("begin", "New test", self.begin),
            ),
        )

    def _go(self, place: int) -> None:
        self.place = place

    def _tab(self, place: int, attempt: Attempt) -> str:
        sign, state = MARKS[attempt.right_at_once]
        label = f"Question {place + 1}{sign}{state}"
        go = self.action(f"go{place}", label, partial(self._go, place), place == self.place)
        return tag(f"button {go}", place + 1, sign)

    @staticmethod
    def _score(attempts: list[Attempt]) -> str:
        tried = [attempt for attempt in attempts if attempt.right_at_once is not None]
        missed = [attempt.chapter for attempt in tried if not attempt.right_at_once]
        revise = f" Chapters to revise: {', '.join(map(str, sorted(set(missed))))}." * bool(missed)
        return f"Right at the first try: {len(tried) - len(missed)} of {len(tried)}.{revise}"
