"""The HTML report, opened in headless Chromium."""

import os
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.cli.running import FAKEAPI
from tests.support.manifests import config_map

MARKUP = "</script><img src=x onerror=alert(1)><b>bold</b>"
pytestmark = pytest.mark.timeout(900)
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if shutil.which("chromium") is None:
        variables = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        for words in ["update"], ["install", "--yes", "--no-install-recommends", "chromium"]:
            subprocess.run(["apt-get", "--quiet", *words], env=variables, check=True)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=shutil.which("chromium")) as own:
        yield own


@pytest.fixture
def show(browser, fake_cluster, tmp_path):
    """Writes the report and opens it. The page may log no error and load nothing but itself."""
    page, errors, loaded, path = browser.new_page(), [], [], tmp_path / "run.html"
    page.on("pageerror", errors.append)
    page.on("dialog", errors.append)
    page.on("console", errors.append)
    page.on("request", lambda request: loaded.append(request.url))

    def show():
        subprocess.run([*FAKEAPI, "report", path], check=True)
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert (errors, loaded) == ([], [path.as_uri()])


def section(page, heading):
    return page.locator("section", has=page.get_by_role("heading", name=heading, exact=True))


def test_a_stalled_rollout(fake_cluster, show):
    fake_cluster.kubectl("create", "deployment", "web", "--image=shop:1", "--replicas=4")
    fake_cluster.pod_behavior(image="shop:typo", outcome="ImagePullBackOff")
    fake_cluster.fault(verbs=["patch"], status=500, times=1)
    with pytest.raises(subprocess.CalledProcessError):
        fake_cluster.kubectl("set", "image", "deployment/web", "shop=shop:typo")
    fake_cluster.kubectl("set", "image", "deployment/web", "shop=shop:typo")
    fake_cluster.clock.advance(601)

    page = show()

    expect(section(page, "What went wrong")).to_contain_text('Failed to pull image "shop:typo"')
    expect(section(page, "Objects")).to_contain_text("ImagePullBackOff")
    expect(section(page, "Rollouts").locator("svg").last.locator("text")).to_have_text(["min ready 3", "max pods 5"])
    lane = page.locator(".lane", has_text="1 fault")
    lane.locator("summary").click()
    expect(lane.locator("div.fault")).to_contain_text("500 PATCH /apis/apps/v1/namespaces/default/deployments/web")
    page.get_by_label("Search").fill("deployments.apps default/web")
    row = page.locator("tr", has=page.locator("td.before", has_text="shop:1"))
    expect(row.locator("td.after")).to_have_text('"shop:typo"')


def test_users_text_stays_text(fake_cluster, show):
    fake_cluster.apply(config_map("notes", text=MARKUP))
    fake_cluster.kubectl(f"--as={MARKUP}", "--as-group=system:masters", "label", "configmap/notes", "a=b")

    page = show()

    expect(section(page, "Changes")).to_contain_text(f"changed by {MARKUP}")
    expect(page.locator("td.after", has_text="onerror")).to_have_text(f'"{MARKUP}"')
    expect(page.locator("img, b")).to_have_count(0)


def test_ten_thousand_changes(fake_cluster, http, show):
    """They are of two kinds, because the history of one holds 5,000."""
    fake_cluster.apply(config_map("busy"))
    for turn in range(4999):
        http.call("PUT", "/api/v1/namespaces/default/configmaps/busy", config_map("busy", turn=str(turn)))
    for number in range(5000):
        http.call("POST", "/api/v1/namespaces/default/serviceaccounts", {"metadata": {"name": f"user-{number}"}})

    page = show()

    page.get_by_label("Search").fill("user-4999")
    expect(page.get_by_label("Object").locator("option")).to_have_text(["serviceaccounts default/user-4999 (1)"])
    page.get_by_label("Search").fill("default/busy")
    page.get_by_role("button", name="Show more (4800 left)").click()
    expect(page.locator(".history h3")).to_have_count(400)
