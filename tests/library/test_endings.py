"""However `lenetbook train` ends, its work is kept and nobody else's is replaced."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from lenetbook import Network, optim
from lenetbook.cli import keeping


@pytest.fixture
def at_first_step(monkeypatch):
    def arrange(event):
        step = optim.DiagonalLM.step

        def once(*arguments):
            monkeypatch.setattr(optim.DiagonalLM, "step", step)
            event()

        monkeypatch.setattr(optim.DiagonalLM, "step", once)

    return arrange


def statuses(folder):
    return {path.name: Network.load(path).info["status"] for path in folder.glob("*.npz")}


@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL", "closed pipe"])
def test_a_real_process_that_is_stopped(how, small_data, out):
    code = (
        "import signal, sys; from lenetbook.cli import keeping, main; keeping.CHECKPOINT_SECONDS = 0.05; "
        "[signal.signal(n, signal.SIG_DFL) for n in (signal.SIGINT, signal.SIGHUP)]; sys.exit(main())"
    )
    options = ["train", "--data", small_data, "--passes", "20"]
    with subprocess.Popen([sys.executable, "-c", code, *options], stdout=-1, stderr=-1) as process:
        process.stdout.readline()
        while not list(out.glob("*.running.npz")) or not (out / "paper-seed0.running.npz").stat().st_size:
            assert process.poll() is None
        if how == "closed pipe":
            process.stdout.close()
        else:
            process.send_signal(getattr(signal, how))
        assert b"Traceback" not in process.stderr.read()
    kept = {"paper-seed0.running.npz": "running"} if how == "SIGKILL" else {"paper-seed0.npz": "interrupted"}
    assert statuses(out) == kept


def test_each_interrupted_run_gets_a_file_of_its_own(command, at_first_step, out):
    assert command() == 0
    for _ in range(2):
        at_first_step(lambda: signal.raise_signal(signal.SIGTERM))
        assert command("--force") == 130
    assert statuses(out) == {
        "paper-seed0.npz": "finished",
        "paper-seed0.interrupted.npz": "interrupted",
        "paper-seed0.interrupted-2.npz": "interrupted",
    }


def test_a_run_that_finished_in_the_meantime_is_not_replaced(command, at_first_step, out, capsys):
    at_first_step(lambda: (out / "paper-seed0.npz").write_bytes(b"theirs"))
    assert command() == 0
    assert (out / "paper-seed0.npz").read_bytes() == b"theirs"
    assert Network.load(capsys.readouterr().out.split()[-1]).info["status"] == "finished"


def test_a_folder_that_has_gone(command, at_first_step, out, capsys, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(out))
    (out / "gone").mkdir()
    at_first_step(lambda: shutil.rmtree(out / "gone"))
    assert command("--out", "gone/w.npz") == 0
    assert (
        Network.load(Path(capsys.readouterr().out.partition("weights are in ")[2].strip())).info["seed"] == 0
    )


def test_a_finished_run_leaves_no_checkpoint(command, out, monkeypatch):
    monkeypatch.setattr(keeping, "CHECKPOINT_SECONDS", 0.05)
    assert command() == 0
    assert [path.name for path in out.iterdir()] == ["paper-seed0.npz"]
