"""What an assignment's code takes from its other blocks, found from the names that it uses."""

import ast
import re
from collections.abc import Collection

from lenetbook.book.cells import names, syntax_tree

from .section import Part, Section

CODE = {"given", "answer", "hand", "experiment"}


def _names(parts: list[Part]) -> tuple[set[str], set[str]]:
    return names("\n".join(part.solved for part in parts if part.role in CODE))


def require_needs(name: str, opening: list[Part], sections: list[Section], chosen: Collection[int]) -> None:
    """Refuse a subset of the questions that leaves out something that one of them needs."""
    if not chosen or not set(chosen) <= set(range(1, len(sections) + 1)):
        raise ValueError(f"{name} has questions 1 to {len(sections)}; choose among those")
    wanted, problems = set(chosen), []
    for section in reversed(sections):
        if section.number in wanted:
            for number, what in _needs(section, sections, _names(opening)[0]).items():
                if number not in wanted:
                    problems.append(f"question {section.number} needs question {number} ({what})")
                    wanted.add(number)
    if problems:
        enough = ",".join(map(str, sorted(wanted)))
        raise ValueError(f"in {name}, {'; '.join(problems)}. Set --questions {enough}, or fewer")


def _needs(section: Section, sections: list[Section], given: set[str]) -> dict[int, str]:
    defined, used = _names(section.parts)
    for test in section.tests:
        used |= {argument.arg for node in syntax_tree(test.source).body for argument in _arguments(node)}
    earlier = sections[: section.number - 1][::-1]
    needs = {}
    if section.text("rubric"):  # a written answer is about the code that it names, and the latest experiment
        used |= set(re.findall(r"`(\w+)`", section.text("text")))
        latest = next((other for other in [section, *earlier] if other.text("experiment")), section)
        needs[latest.number] = "its experiment"
    missing = used - defined - given
    for other in earlier:
        if found := missing & _names(other.parts)[0]:
            needs[other.number] = ", ".join(sorted(found))
            missing -= found
    return needs


def _arguments(node: ast.stmt) -> list[ast.arg]:
    return node.args.args if isinstance(node, ast.FunctionDef) else []
