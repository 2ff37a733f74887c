"""What goes into the HTML page. tests/interop/test_report_page.py opens it in a browser."""

import base64
import json
import re
import subprocess

from conformance import tools
from tests.cli.running import FAKEAPI
from tests.support.manifests import config_map


def data_of(page):
    return json.loads(re.search(r'<script type="application/json" id="data">(.*?)</script>', page)[1])


def test_the_page_has_the_rollout_and_who_began_it(tmp_path):
    create = [tools.require("kubectl"), "create", "deployment", "web", "--image=shop:1"]

    subprocess.run([*FAKEAPI, "run", "--report", tmp_path / "run.html", "--", *create], check=True)

    [[_, _, run]] = data_of((tmp_path / "run.html").read_text())["runs"]
    assert [rollout["title"] for rollout in run["rollouts"]] == ["default/deployment/web, revision 1"]
    assert run["changes"][0][1:4] == ["admin", "deployments.apps default/web", "created"]


def test_no_secret_and_no_markup_gets_into_the_page(cluster, http):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}}
    cluster.apply(secret | {"stringData": {"password": "first-hunter", "pin": "0815"}})
    cluster.apply(secret | {"stringData": {"password": 'second"hunter'}})
    token = cluster.kubectl("create", "token", "default").strip()
    cluster.apply(config_map("copies", url='db://me:second"hunter@db', old="first-hunter", jwt=token, tag="</script>"))
    http.send("PATCH", "/api/v1/namespaces/default/secrets/db", {"stringData": {"a": "third-hunter"}, "type": 1})

    page = http.call("GET", "/fakeapi/v1/report")

    assert "copies" in page and page.count("</script>") == 2
    for hidden in "hunter", token, *(base64.b64encode(value).decode() for value in (b"first-hunter", b"0815")):
        assert hidden not in page


def test_a_failed_command_is_the_first_thing_on_the_page(tmp_path):
    done = subprocess.run([*FAKEAPI, "run", "--report", tmp_path / "run.html", "sh", "-c", "exit 7"], check=False)

    [[_, cause, _]] = data_of((tmp_path / "run.html").read_text())["runs"]
    assert (done.returncode, cause) == (7, "The command failed with status 7.")


def test_pytest_writes_a_page_for_each_failed_test(pytester):
    pytester.makepyfile("def test_good(fake_cluster): pass\ndef test_bad(fake_cluster): assert 1 == 2")

    pytester.runpytest("--fakeapi-report=pages", "-p", "no:asyncio").assert_outcomes(passed=1, failed=1)

    [page] = (pytester.path / "pages").iterdir()
    assert "test_bad" in page.name and "assert 1 == 2" in data_of(page.read_text())["runs"][0][1]
