"""What a submission can reach. Every file and server here is one that the test made."""

import socket
from types import SimpleNamespace

import pytest

from lenetbook.cli import main
from lenetbook.coursework import sandbox
from tests.coursework.making import FULL, grade, grade_arguments, needs_sandbox, scores, solved, write_class


@pytest.fixture(scope="module")
def run(course, tmp_path_factory):
    """Each probe is one statement, so the notes say which of them failed, and how."""
    home = tmp_path_factory.mktemp("instructor")
    write_class(home, {"marks.txt": b"private"})
    with socket.create_server(("127.0.0.1", 0)) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSE_TOKEN", "private")
        probes = [
            f"open({str(home / 'marks.txt')!r})",
            f"open({str(home / 'class' / 'hidden.ipynb')!r})",
            f"open({str(home / 'made.txt')!r}, 'w')",
            f"socket.create_connection({server.getsockname()}, 1)",
            "os.environ['COURSE_TOKEN']",
        ]
        greedy = [
            "with open('big', 'wb') as big: [big.write(bytes(10**7)) for _ in range(30)]",
            "os.remove('big')",
            "[child.wait() for child in [subprocess.Popen(['sleep', '9']) for _ in range(40)]]",
        ]
        copy_out = "raise ValueError(open('tests/q3.py').read())"
        files = {
            "probes.ipynb": solved(course, first="\n".join(["import os, socket", *probes])),
            "greedy.ipynb": solved(course, first="\n".join(["import os, subprocess", *greedy])),
            "hidden.ipynb": solved(course, ("    seen = with_ones(X)", f"    {copy_out}"), last=copy_out),
        }
        rows = grade(course, write_class(home / "class", files), home / "grades.csv")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
        made = (home / "made.txt").exists()
        trusted = grade(course, home / "class" / "probes.ipynb", home / "trusted.csv", "--no-sandbox")
    return SimpleNamespace(rows=rows, trusted=trusted, home=home, made=made)


@needs_sandbox
def test_no_files_network_or_environment(run):
    row = run.rows["probes.ipynb"]
    errors = [note.split()[0].rstrip(".") for note in row["notes"].split(" raised ")[1:]]
    assert errors == ["FileNotFoundError"] * 3 + ["ConnectionRefusedError", "KeyError"]
    assert not run.made
    assert scores(row) == FULL


@needs_sandbox
def test_the_same_probes_succeed_without_it(run):
    assert run.trusted["probes.ipynb"]["notes"] == ""
    assert (run.home / "made.txt").exists()


@needs_sandbox
def test_disk_and_processes_are_limited(run):
    row = run.rows["greedy.ipynb"]
    assert "raised OSError" in row["notes"] and "started too many processes" in row["notes"]
    assert scores(row) == FULL


@needs_sandbox
def test_a_hidden_test_cannot_be_copied_into_the_feedback(run):
    assert "raised ValueError" in run.rows["hidden.ipynb"]["notes"]
    for path in [run.home / "grades.csv", *(run.home / "grades-files").glob("*/*")]:
        text = path.read_text(encoding="utf-8")
        assert "rng" not in text and "trial(" not in text


def test_with_no_sandbox_the_command_refuses_and_names_the_ways_forward(
    course, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(sandbox.shutil, "which", lambda name: None)
    write_class(tmp_path / "class", {"a.ipynb": solved(course)})
    assert main(grade_arguments(course, tmp_path / "class", tmp_path / "grades.csv")) == 1
    said = capsys.readouterr().err
    assert all(way in said for way in ("bubblewrap", "WSL2", "container", "--no-sandbox"))
    assert [path.name for path in tmp_path.iterdir()] == ["class"]
