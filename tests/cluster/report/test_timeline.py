import json
import re

import pytest

from tests.cluster.report.workloads import deployment, plain
from tests.openshift.configs import config, hook, recreate, rolling

ROW = re.compile(r"^ *(?:\S+s +)?(\d+)/(\d+) +(\d+)/(\d+)  ([■□●○┊│~ ]+)(.*)$", re.MULTILINE)


def notes(output):
    return [row[-1] for row in ROW.findall(output)]


def outcome(output):
    return " ".join(output.split("\n\n")[-1].split())


def roll(cluster, make, *images, **spec):
    for image in images:
        cluster.apply(make(image=image, **spec))


def test_a_stalled_rollout(cluster, fakeapi):
    cluster.pod_behavior(image="shop:typo", outcome="ImagePullBackOff")
    roll(cluster, deployment, "shop:1", "shop:typo")
    assert outcome(fakeapi("timeline deploy/web")).startswith("Stalled: 0 of 4 new pods ready, 2 ImagePullBackOff.")
    cluster.clock.advance(601)
    assert fakeapi("timeline deploy/web") == STALLED


def test_a_failed_config_returns_to_the_last_good_rollout(cluster, fakeapi):
    cluster.pod_behavior(image="shop:typo", outcome="ImagePullBackOff")
    roll(cluster, config, "shop:1", "shop:typo", strategy=recreate())
    cluster.clock.advance(601)
    assert fakeapi("timeline dc/web") == FAILED


@pytest.mark.parametrize(
    "make, spec",
    [
        (deployment, {"replicas": 7}),
        (deployment, {"replicas": 3, "strategy": {"type": "Recreate"}}),
        (config, {"replicas": 4, "strategy": rolling(maxSurge=0, maxUnavailable=2)}),
    ],
)
def test_rows_are_what_a_watch_saw(cluster, fakeapi, http, make, spec):
    roll(cluster, make, "shop:1", **spec)
    path = "/api/v1/namespaces/default/pods?labelSelector=app%3Dweb"
    listed = http.call("GET", path)
    watch = http.open("GET", f"{path}&watch=1&resourceVersion={listed['metadata']['resourceVersion']}")
    roll(cluster, make, "shop:2", **spec)
    cluster.apply(plain("Pod", "end", metadata={"labels": {"app": "web"}}, spec=config()["spec"]["template"]["spec"]))

    pods = {pod["metadata"]["name"]: pod for pod in listed["items"]}
    seen = [tally(pods.values())]
    while (event := json.loads(watch.readline()))["object"]["metadata"]["name"] != "end":
        pods[name := event["object"]["metadata"]["name"]] = event["object"]
        if event["type"] == "DELETED":
            del pods[name]
        seen.append(tally(pods.values()))

    output = fakeapi(f"timeline {make(image='')['kind']}/web")
    rows = []
    for *numbers, bar, _ in ROW.findall(output):
        old_ready, old, new_ready, new = map(int, numbers)
        assert [bar.count(mark) for mark in "■□●○"] == [old_ready, old - old_ready, new_ready, new - new_ready]
        rows.append((old_ready, old, new_ready, new, bar.count("~")))
    # A row is the end of a run of changes that move the numbers the same way.
    states = distinct(seen)
    moves = [[b - a for a, b in zip(*states[at : at + 2], strict=True)] for at in range(len(states) - 1)]
    turns = [states[at] for at in range(1, len(moves)) if moves[at - 1] != moves[at]]
    assert distinct(rows) == [states[0], *turns, states[-1]]
    fewest, most = min(each[0] + each[2] for each in seen), max(each[1] + each[3] for each in seen)
    assert f"Fewest pods ready: {fewest}. Most pods at once: {most}." in output


def distinct(states):
    return [state for at, state in enumerate(states) if not at or state != states[at - 1]]


def tally(pods):
    live = [pod for pod in pods if "deletionTimestamp" not in pod["metadata"]]
    counts = []
    for image in ("shop:1", "shop:2"):
        side = [pod["status"].get("conditions", []) for pod in live if pod["spec"]["containers"][0]["image"] == image]
        counts += [sum((c["type"], c["status"]) == ("Ready", "True") for each in side for c in each), len(side)]
    return *counts, len(pods) - len(live)


def test_later_events_are_no_part_of_a_rollout(cluster, fakeapi):
    roll(cluster, deployment, "shop:1", "shop:2")
    before = fakeapi("timeline deploy/web")
    cluster.delete(f"pod/{cluster.list('pods')[0]['metadata']['name']}")
    cluster.apply(deployment("shop:2", replicas=6))
    assert fakeapi("timeline deploy/web") == before
    cluster.apply(deployment("shop:1", replicas=6))
    assert fakeapi("timeline deploy/web --revision 2") == before
    assert fakeapi("timeline deploy/web").startswith("deployment/web, revision 3: shop:2 → shop:1\n")
    assert notes(fakeapi("timeline deploy/web --revision 1")) == ["start", "4 new pods starting", "4 new pods ready"]


def test_rollouts_that_have_not_ended(cluster, fakeapi):
    cluster.pod_behavior(image="shop:1", stop_seconds=20)
    cluster.pod_behavior(image="shop:2", outcome="NeverReady")
    roll(cluster, deployment, "shop:1", "shop:2", strategy={"type": "Recreate"})
    waiting = fakeapi("timeline deploy/web")
    assert "revision 2" in waiting
    assert (notes(waiting), outcome(waiting)[:12]) == (["start", "4 old pods terminating"], "In progress:")
    cluster.clock.advance(20)
    roll(cluster, deployment, "shop:3", strategy={"type": "Recreate"}, minReadySeconds=5)
    superseded = outcome(fakeapi("timeline deploy/web --revision 2"))
    assert superseded.startswith("Superseded by the next rollout: 0 of 4 new pods ready, 4 not ready.")
    assert outcome(fakeapi("timeline deploy/web")).startswith("In progress: 4 of 4")
    cluster.clock.advance(6)
    assert outcome(fakeapi("timeline deploy/web")).startswith("Complete: 4 of 4")
    roll(cluster, deployment, "shop:4", strategy={"type": "Recreate"}, paused=True)
    assert outcome(fakeapi("timeline deploy/web")).startswith("Paused: 0 of 4")


def test_hooks_that_stop_a_rollout(cluster, fakeapi):
    cluster.pod_behavior(image="shop:typo", outcome="ImagePullBackOff")
    roll(cluster, config, "shop:1", strategy=rolling(pre=hook("Abort", "false")))
    output = fakeapi("timeline dc/web")
    assert notes(output)[-3:] == ["pre hook started", "! pre hook failed, exit code 1", "! deployer failed"]
    assert re.fullmatch("Failed: pre hook failed.* There is no earlier rollout to return to.", outcome(output))
    roll(cluster, config, "shop:typo", strategy=rolling(pre=hook("Abort", "true")))
    assert outcome(fakeapi("timeline dc/web")) == "Stalled: 0 of 2 new pods ready. The pre hook is in ImagePullBackOff."
    cluster.oc("rollout", "cancel", "dc/web")
    assert outcome(fakeapi("timeline dc/web")).startswith("Cancelled: cancelled by the user.")


def test_a_hook_that_tags_images(cluster, fakeapi):
    cluster.apply(plain("ImageStream", "shop", "image.openshift.io/v1"))
    tagging = [{"containerName": "app", "to": {"kind": "ImageStreamTag", "name": "shop:live"}}]
    roll(cluster, config, "shop:1", strategy=rolling(post={"failurePolicy": "Abort", "tagImages": tagging}))
    assert notes(fakeapi("timeline dc/web"))[-2:] == ["post hook tags images", "deployer succeeded"]


@pytest.mark.parametrize(("make", "note"), [(deployment, "! new pods refused"), (config, "! deployer refused")])
def test_a_quota_that_stops_a_rollout(cluster, fakeapi, make, note):
    cluster.apply(plain("ResourceQuota", "none", spec={"hard": {"pods": "0"}}))
    roll(cluster, make, "shop:1")
    output = fakeapi(f"timeline {make(image='')['kind']}/web")
    assert notes(output) == ["start", note]
    assert re.match("Stalled: .* exceeded quota: none", outcome(output))


@pytest.mark.parametrize(("width", "height"), [(80, 24), (120, 50)])
def test_a_large_rollout_fits_the_screen(cluster, fakeapi, monkeypatch, width, height):
    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setenv("LINES", str(height))
    strategy = {"rollingUpdate": {"maxSurge": 2, "maxUnavailable": 0}}
    roll(cluster, deployment, "shop:1", "shop:2", replicas=80, strategy=strategy)
    output = fakeapi("timeline deploy/web")
    assert height - 4 <= len(output.splitlines()) < height
    assert max(map(len, output.splitlines())) <= width
    rows = ROW.findall(output)
    assert (rows[0][:4], rows[-1][:4]) == (("80", "80", "0", "0"), ("0", "0", "80", "80"))
    assert "steps later" in output and "A mark is up to" in output
    assert outcome(output).endswith("Fewest pods ready: 80. Most pods at once: 82.")


def test_what_the_history_has_lost(cluster, fakeapi, monkeypatch):
    monkeypatch.setattr("fakeapi.store.indexer.HISTORY", 40)
    roll(cluster, deployment, "shop:1", "shop:2", replicas=10)
    output = fakeapi("timeline deploy/web")
    assert notes(output)[0] == "(earlier steps forgotten)"
    assert outcome(output) == "Complete: 10 of 10 new pods ready."
    assert "revision 1 of deployment/web is no longer in the history" in fakeapi("timeline deploy/web --revision 1", 1)
    cluster.restore(cluster.snapshot())
    assert "is empty after a restore" in fakeapi("timeline deploy/web", 1)
    monkeypatch.setattr("fakeapi.store.indexer.HISTORY", 5000)
    roll(cluster, deployment, "shop:3", replicas=10)
    assert fakeapi("timeline deploy/web").startswith("deployment/web, revision 3: shop:2 → shop:3\n")


def test_errors(cluster, fakeapi):
    cluster.apply([deployment("shop:1"), config("idle", triggers=[])])
    for words, message in {
        "deploy/wbe": 'deployments.apps "wbe" not found in the namespace "default"',
        "deploy/web -n shop": 'deployments.apps "web" not found in the namespace "shop"',
        "deploymnt/web": 'the server doesn\'t have a resource type "deploymnt"; did you mean "deployments"?',
        "sts/web": "a timeline is of a Deployment or a DeploymentConfig, not of statefulsets.apps",
        "web": "expected a type and a name, such as 'deployment/web', not 'web'",
        "deploy/web --revision 2": "deployment/web has no revision 2: its latest is 1",
        "deploy/web --revision 0": "revision must be a whole number from 1 to 999999999, not '0'",
        "dc/idle": "deploymentconfig/idle has had no rollout yet",
    }.items():
        assert fakeapi(f"timeline {words}", 1) == f"fakeapi: {message}\n"


STALLED = """\
deployment/web, revision 2: shop:1 → shop:typo
RollingUpdate to 4 replicas: min 3 available, max 5 pods

 TIME  OLD  NEW       min   max   STEP
   0s  4/4  0/0  ■ ■ ■ ┊ ■   │    start
   0s  4/4  0/1  ■ ■ ■ ┊ ■ ○ │    1 new pod starting
   0s  3/3  0/1  ■ ■ ■ ┊ ○   │ ~  1 old pod terminating
   0s  3/3  0/2  ■ ■ ■ ┊ ○ ○ │ ~  1 new pod starting
   0s  3/3  0/2  ■ ■ ■ ┊ ○ ○ │ ~  ! new pod: ErrImagePull
   0s  3/3  0/2  ■ ■ ■ ┊ ○ ○ │    1 old pod gone
   0s  3/3  0/2  ■ ■ ■ ┊ ○ ○ │    ! new pod: ImagePullBackOff
10m1s  3/3  0/2  ■ ■ ■ ┊ ○ ○ │    ! ProgressDeadlineExceeded

■ old ready  ○ new starting  ~ terminating  OLD, NEW: ready/all pods

Stalled past its deadline: 0 of 4 new pods ready, 2 ImagePullBackOff. 3 old pods
still ready.
Fewest pods ready: 3. Most pods at once: 5.
"""

FAILED = """\
deploymentconfig/web, revision 2: shop:1 → shop:typo
Recreate to 2 replicas: max 2 pods

 TIME  OLD  NEW     max       STEP
   0s  2/2  0/0  ■ ■ │        start
   0s  2/2  0/0  ■ ■ │        deployer pending
   0s  2/2  0/0  ■ ■ │        deployer running
   0s  0/0  0/0      │   ~ ~  2 old pods terminating
   0s  0/0  0/0      │        2 old pods gone
   0s  0/0  0/1  ○   │        1 new pod starting
   0s  0/0  0/1  ○   │        ! new pod: ErrImagePull
   0s  0/0  0/1  ○   │        ! new pod: ImagePullBackOff
10m0s  0/0  0/1  ○   │        ! deployer failed
10m0s  0/2  0/1  □ □ │ ○      2 old pods starting
10m0s  0/2  0/0  □ □ │   ~    1 new pod terminating
10m0s  0/2  0/0  □ □ │        1 new pod gone
10m0s  2/2  0/0  ■ ■ │        2 old pods ready

■ old ready  □ old not ready  ○ new starting  ~ terminating
OLD, NEW: ready/all pods

Failed: update acceptor rejected web-2: pods for rc 'default/web-2' took longer
than 600 seconds to become available. Last trouble with the new pod:
ImagePullBackOff. Returned to web-1, with 2 pods ready.
Fewest pods ready: 0. Most pods at once: 3.
"""
