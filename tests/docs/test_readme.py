"""The README does what it shows, links lead somewhere, and the docs name exactly what is public."""

import re

import pytest

import fakeapi
from conformance import tools
from fakeapi.cli import main
from fakeapi.cluster.options import Keywords
from tests.support.pages import DOCS, run_page

README = DOCS.parent / "README.md"
PAGES = sorted(DOCS.glob("*.md"))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text())


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", prose(page)))


def anchors(page):
    return {
        re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose(page))
    }


def first_column(page, heading):
    """The code spans in the first column of the table with that heading."""
    rows = re.search(rf"(?m)^\| {heading} \|.*\n((?:\|.*\n)+)", (DOCS / page).read_text())[1]
    return [span for cell in re.findall(r"(?m)^\| (.*?) \|", rows) for span in re.findall(r"`(.+?)`", cell)]


def leading_names(spans):
    return {name[0] for span in spans if (name := re.match(r"\w+", span))}


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def help_of(capsys, *command):
    with pytest.raises(SystemExit):
        main([*command, "--help"])
    return capsys.readouterr().out


@pytest.mark.fakeapi(frozen=True)  # else a slow rollout gives the timeline a column of times
def test_the_examples(fake_cluster, tmp_path, monkeypatch):
    tools.require("kubectl")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # the other plugins only cost time
    monkeypatch.setenv("PYTEST_PLUGINS", "fakeapi.pytest_plugin")
    run_page(README, fake_cluster, tmp_path)


def test_the_table_has_every_page():
    assert sorted(re.findall(r"(?m)^\|.*\]\(docs/(.+?)\)", prose(README))) == [page.name for page in PAGES]


def test_links_lead_somewhere():
    broken = []
    for page in (README, README.with_name("CONTRIBUTING.md"), *PAGES):
        for path, anchor in links(page):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_exported_names_are_documented():
    text = "".join(page.read_text() for page in PAGES)
    imported = {name for names in re.findall(r"from fakeapi import (.*)", text) for name in names.split(", ")}
    assert imported | set(re.findall(r"`fakeapi\.([A-Z]\w+)", text)) == set(fakeapi.__all__)


def test_members_and_keywords_are_documented():
    members = leading_names(first_column("pytest.md", "Member"))
    assert public(fakeapi.Cluster()) == public(fakeapi.AsyncCluster()) == members
    assert public(fakeapi.ControllerApi) == leading_names(first_column("pytest.md", "`api.`"))
    assert set(Keywords.__annotations__) == set(first_column("pytest.md", "Keyword"))
    assert set(fakeapi.Request.__annotations__) == set(first_column("faults.md", "Field of a `Request`"))


def test_commands_and_flags_are_documented(capsys):
    commands = set(re.findall(r"(?m)^    (\w+) ", help_of(capsys)))
    assert commands == leading_names(first_column("command-line.md", "Command"))
    flags = {span.split()[0] for span in first_column("command-line.md", "Flag")} - {"-v"}
    for command in ("serve", "run", "up"):
        assert set(re.findall(r"--\w[\w-]*", help_of(capsys, command))) - {"--help", "--diagnose", "--report"} == flags
    own = {flag for span in first_column("explore.md", "Option") for flag in span.split()[:1]}
    assert set(re.findall(r"--\w[\w-]*", help_of(capsys, "explore"))) - {"--help"} - flags == own


def test_routes_are_documented(http):
    route = r"/fakeapi/v1/\w+"
    served = re.findall(route, http.send("GET", "/fakeapi/v1/").body["message"])
    assert set(served) == set(re.findall(route, " ".join(first_column("command-line.md", "Route"))))
