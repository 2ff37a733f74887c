"""The kind and the controller in docs/extending.md work, and the files that the pages for maintainers name exist."""

import re

import pytest

from tests.support.pages import DOCS, run_page

# Puts the page's kind into its package, and stands in for `pip install` of the page's entry point.
INSTALL = """
import tomllib
from pathlib import Path

from fakeapi.resources import simulation

here = Path(__file__).parent
simulation.__path__.append(str(here / "simulation"))

[(group, entries)] = tomllib.loads((here / "pyproject.toml").read_text())["project"]["entry-points"].items()
(info := here / "scratch-1.dist-info").mkdir()
(info / "METADATA").write_text("Name: scratch\\nVersion: 1\\n")
(info / "entry_points.txt").write_text("\\n".join([f"[{group}]", *map("=".join, entries.items())]))
"""


def test_the_page(fake_cluster, tmp_path):
    (tmp_path / "conftest.py").write_text(INSTALL)
    run_page("extending.md", fake_cluster, tmp_path)


@pytest.mark.parametrize("page", ["architecture.md", "extending.md"])
def test_the_files_that_a_page_names_exist(page):
    named = set(re.findall(r"`((?:\w+/)+(?:\w+\.\w+)?)`", (DOCS / page).read_text()))
    bases = [DOCS.parent / base for base in (".", "fakeapi", "fakeapi/resources")]
    missing = {path for path in named if not any((base / path).exists() for base in bases)}
    assert named
    assert missing <= {"fakeapi/resources/simulation/note.py"}
