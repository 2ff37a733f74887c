"""The pages about Deployments and their forerunners do what they show."""

import pytest

from conformance import tools
from tests.support.pages import run_page


def test_a_deployments_life(fake_cluster, tmp_path):
    tools.require("kubectl")
    run_page("deployments.md", fake_cluster, tmp_path)


def test_before_deployments(fake_cluster, tmp_path):
    tools.require("kubectl")
    tools.require("kubectl-1.17")
    run_page("before-deployments.md", fake_cluster, tmp_path)


@pytest.mark.parametrize(
    "block",
    [
        "$ echo a\nb",
        "$ echo a; echo b\na",
        "$ echo a; echo b\na...b",
        "$ false",
        "$ false | cat",
        "$ echo error: none\nerror: none",
        "no command",
    ],
)
def test_a_page_that_is_wrong_fails(block, fake_cluster, tmp_path):
    (page := tmp_path / "page.md").write_text(f"```console\n{block}\n```\n")
    with pytest.raises(AssertionError):
        run_page(page, fake_cluster, tmp_path)
