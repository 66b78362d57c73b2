"""The manual is true: its examples run, its links lead somewhere, and its generated pages are current."""

import doctest
import os
import re
import runpy
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

import tosa_fold

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(language):
    found = [(page, re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)) for page in PAGES]
    return [pytest.param(block, id=page.stem) for page, blocks in found for block in blocks]


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs/examples", tmp_path / "docs/examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)


def assert_prints(command, shown):
    printed = subprocess.run(
        ["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout
    assert doctest.OutputChecker().check_output(shown.strip(), printed.strip(), doctest.ELLIPSIS), printed


def test_the_first_command_prints_what_the_readme_shows(clone):
    assert_prints(
        *re.search(r"^  (tosa-fold .*?)\n```\n\n```text\n(.*?)```", PAGES[0].read_text(), re.M | re.S).groups()
    )


@pytest.mark.parametrize("transcript", examples("console"))
def test_commands_print_what_the_manual_shows(transcript, clone):
    steps = re.findall(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", transcript, re.M)
    assert steps
    for command, shown in steps:
        assert_prints(re.sub("^> ", "", command, flags=re.M), shown)


@pytest.mark.parametrize("code", examples("python"))
def test_python_examples_hold(code, clone):
    assert "assert" in code
    exec(code, {})


def test_generated_pages_are_current():
    for path, page in runpy.run_path(ROOT / "docs/generate.py")["PAGES"].items():
        assert Path(path).read_text() == page(), "run docs/generate.py"


def test_links_lead_somewhere():
    links = [page.parent / link for page in PAGES for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())]
    assert [link for link in links if not link.exists()] == []
    assert {link.resolve() for link in links} >= set(PAGES[1:])


def test_links_lead_to_headings():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", page.read_text()):
            headings = re.findall(r"^#+ (.*)", (page.parent / path if path else page).read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings], page


def test_every_option_is_described():
    page = (ROOT / "docs/python.md").read_text()
    assert [name for name in tosa_fold.Options.__annotations__ if f"`{name}`" not in page] == []
