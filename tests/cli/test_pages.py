"""The pages about the command line do what they show."""

from fakeapi import Cluster
from tests.support.pages import run_page, run_recipe


def test_the_command_line(tmp_path):
    with Cluster(frozen=True, seed=1) as cluster:
        run_page("command-line.md", cluster, tmp_path)


def test_ci(tmp_path):
    with Cluster(controllers=False) as cluster:
        run_page("ci.md", cluster, tmp_path)
    for recipe in (".github/workflows/e2e.yaml", ".gitlab-ci.yml"):
        assert 'deployment "web" successfully rolled out' in run_recipe(recipe, tmp_path)
    assert "shop:1" in (tmp_path / "cluster.json").read_text()
