"""Finding submissions in a platform's export, and reading them."""

import io
import unicodedata
import zipfile

import pytest

from lenetbook.coursework import collect as collecting
from lenetbook.coursework.collect import Ungradable, collect
from tests.coursework.making import write_class


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def contents(export):
    found = {}
    for submission in collect(export, ignore=set()):
        try:
            found[submission.name] = submission.read()
        except Ungradable as problem:
            found[submission.name] = problem.status
    return found


EXPORT = {
    "학생 1/hw1.ipynb": b"1",
    "학생 1/hw1 (1).ipynb": b"2",
    "학생 1/.ipynb_checkpoints/hw1-checkpoint.ipynb": b"",
    "__MACOSX/학생 1/._hw1.ipynb": b"",
    unicodedata.normalize("NFD", "학생 2/과제.IPYNB"): b"3",
    "student-03/hw1.ipynb.txt": b"4",
    "student-04/hw1.pdf": b"",
    "student-05/work.zip": zipped({"inner/hw1.ipynb": b"5", "inner/.DS_Store": b""}),
    "student-06/work.zip": b"not a zip",
    "student-07/work.zip": zipped({}),
}
FOUND = {
    "학생 1/hw1.ipynb": b"1",
    "학생 1/hw1 (1).ipynb": b"2",
    "학생 2/과제.IPYNB": b"3",
    "student-03/hw1.ipynb.txt": b"4",
    "student-04/hw1.pdf": "not a notebook",
    "student-05/work.zip/inner/hw1.ipynb": b"5",
    "student-06/work.zip": "unreadable",
    "student-07/work.zip": "not a notebook",
    "student-08/": "not a notebook",
}


def test_a_folder_and_its_zip_give_the_same_submissions(tmp_path):
    (write_class(tmp_path / "class", EXPORT) / "student-08").mkdir()
    (tmp_path / "class.zip").write_bytes(zipped(EXPORT | {"student-08/": b"", "학생 1/": b""}))
    assert contents(tmp_path / "class") == contents(tmp_path / "class.zip") == FOUND


@pytest.mark.parametrize("encoding", ["cp949", "utf-8"])
def test_korean_names_in_a_zip_that_does_not_declare_its_encoding(tmp_path, encoding):
    name = "학생 1.ipynb".encode(encoding)
    stand_in = b"x" * len(name)
    (tmp_path / "class.zip").write_bytes(zipped({stand_in.decode(): b"1"}).replace(stand_in, name))
    assert contents(tmp_path / "class.zip") == {"학생 1.ipynb": b"1"}


def test_two_files_of_one_name_are_both_kept(tmp_path):
    name = "학생.ipynb"
    (tmp_path / "class.zip").write_bytes(zipped({name: b"1", unicodedata.normalize("NFD", name): b"2"}))
    assert contents(tmp_path / "class.zip") == {name: b"1", f"{name} [2]": b"2"}


def test_huge_files_and_deep_zips_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(collecting, "MAX_MEGABYTES", 1)
    deep = zipped({"b.zip": zipped({"c.zip": zipped({"hw1.ipynb": b"1"})})})
    (tmp_path / "class.zip").write_bytes(zipped({"big.ipynb": b" " * 2**21, "a.zip": deep}))
    assert contents(tmp_path / "class.zip") == {"big.ipynb": "unreadable", "a.zip/b.zip/c.zip": "unreadable"}


def test_a_link_is_never_followed(tmp_path):
    write_class(tmp_path, {"private.ipynb": b"1", "class/a.ipynb": b"2"})
    try:
        (tmp_path / "class" / "b.ipynb").symlink_to(tmp_path / "private.ipynb")
    except OSError:
        pytest.skip("this account cannot make links")
    assert contents(tmp_path / "class") == {"a.ipynb": b"2", "b.ipynb": "not a notebook"}
