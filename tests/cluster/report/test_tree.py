import contextlib
import os
import re
import subprocess
import sys

import pytest

from fakeapi import Cluster
from tests.cli.running import FAKEAPI, finished
from tests.cluster.report.workloads import deployment, plain
from tests.support.pages import run_page

SCHEMA = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
WIDGETS = plain(
    "CustomResourceDefinition",
    "widgets.example.com",
    "apiextensions.k8s.io/v1",
    spec={
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": SCHEMA}],
    },
)


def widget(name, status, **metadata):
    return plain("Widget", name, "example.com/v1", metadata, status=status)


def owned_by(owner):
    reference = {name: owner[name] for name in ("apiVersion", "kind")}
    return {"ownerReferences": [reference | {name: owner["metadata"][name] for name in ("name", "uid")}]}


def report_of(cluster):
    """What the pytest plugin adds to a failed test."""
    instance, thread = cluster._running
    return thread.wait(instance.report())


def masked(text):
    return re.sub(r"(pod/\S+-)(?!build)\w{5}\b", r"\1xxxxx", text)


@pytest.mark.parametrize("openshift", [True, False])
def test_a_new_cluster_has_nothing_to_show(openshift):
    with Cluster(openshift=openshift) as cluster:
        assert (
            finished("tree", "-A", "--kubeconfig", cluster.kubeconfig).stdout
            == "Nothing has been made in this cluster.\n"
        )
        assert report_of(cluster) == ""


def test_many_like_pods_are_one_line(cluster, fakeapi):
    cluster.apply(
        [deployment("shop:1", 100), plain("Service", "web", spec={"selector": {"app": "web"}, "ports": [{"port": 80}]})]
    )
    assert masked(fakeapi("tree")) == MANY
    assert masked(fakeapi("tree svc/web")) == "Namespace default\n  service/web  ClusterIP\n"


def test_custom_kinds_and_finalizers(cluster, fakeapi):
    cluster.apply(WIDGETS)
    cluster.apply(
        [
            widget("good", {"conditions": [{"type": "Ready", "status": "True"}]}),
            widget("bad", {"conditions": [{"type": "Ready", "status": "False", "reason": "No\x1b[2JDisk"}]}),
            widget("phased", {"phase": "Baking"}),
            widget("odd", {"conditions": [7, {"type": []}], "phase": {}}),
            widget("held", "text", finalizers=["example.com/cleanup"]),
        ]
    )
    cluster.apply(plain("ConfigMap", "settings", metadata=owned_by(cluster.get("widget/good"))))
    cluster.delete("widget/held")
    assert fakeapi("tree") == CUSTOM
    assert fakeapi("tree -A").startswith(
        "Cluster-wide\n  customresourcedefinition/widgets.example.com  Established\n\n"
    )


def test_owners_in_a_circle(cluster, fakeapi):
    cluster.apply([plain("ConfigMap", "a"), plain("ConfigMap", "b")])
    for name, owner in ("ab", "ba"):
        cluster.apply(plain("ConfigMap", name, metadata=owned_by(cluster.get(f"cm/{owner}"))))
    assert fakeapi("tree") == "Namespace default\n  configmap/a\n  └─ configmap/b\n"


def test_jobs_and_builds(cluster, fakeapi):
    pod = {"restartPolicy": "Never", "containers": [{"name": "c", "image": "x", "command": ["false"]}]}
    job = {"spec": {"backoffLimit": 0, "template": {"spec": pod}}}
    build = {"source": {"dockerfile": "FROM x"}, "strategy": {"type": "Docker"}, "triggers": [{"type": "ConfigChange"}]}
    cluster.apply(plain("CronJob", "tidy", "batch/v1", spec={"schedule": "@hourly", "jobTemplate": job}))
    cluster.apply(plain("BuildConfig", "shop", "build.openshift.io/v1", spec=build))
    cluster.clock.advance(3610)
    assert masked(fakeapi("tree")) == JOBS


def test_errors(fakeapi):
    assert fakeapi("tree -n shop", 1) == 'fakeapi: namespaces "shop" not found\n'
    assert fakeapi("tree pod/x", 1) == 'fakeapi: pods "x" not found in the namespace "default"\n'
    assert "are not stored as objects of their own" in fakeapi("tree istag/x:1", 1)
    assert "use -n in the place of -A" in fakeapi("tree -A pod/x", 2)


def on_a_terminal(**variables):
    ours, theirs = os.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": "", "PYTHONIOENCODING": "utf-8"} | variables
    subprocess.run([*FAKEAPI, "tree"], stdout=theirs, env=environment, check=True)
    os.close(theirs)
    output = b""
    with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as screen:  # Linux ends it with an error
        while part := screen.read(4096):
            output += part
    return output.decode().replace("\r\n", "\n")


def test_colour_only_on_a_terminal(cluster, fakeapi):
    cluster.apply(deployment("shop:1"))
    piped, coloured = fakeapi("tree"), on_a_terminal()
    assert "\x1b[32m4/4 ready" in coloured
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == on_a_terminal(NO_COLOR="1") == piped
    assert on_a_terminal(NO_COLOR="1", PYTHONIOENCODING="ascii") == piped.replace("└─", "`-")


def test_the_failure_report(cluster, http):
    cluster.pod_behavior(image="shop:typo", outcome="ImagePullBackOff")
    cluster.fault(resources="secrets", status=503, times=3)
    cluster.apply(deployment("shop:typo"))
    for path in ("secrets", "secrets", "pods", "pods/none"):
        http.send("GET", f"/api/v1/namespaces/default/{path}")
    assert masked(report_of(cluster)) + "\n" == REPORT


def test_a_long_failure_report_puts_trouble_first(cluster, http):
    cluster.pod_behavior(image="shop:typo", outcome="NeverReady")
    cluster.apply([deployment("shop:1", size, f"fine-{size}") for size in range(1, 16)])
    cluster.apply(deployment("shop:typo", 1))
    for number in range(20):
        http.send("GET", f"/api/v1/nodes/{number}")
    report = report_of(cluster)
    assert report.splitlines()[1].startswith("! deployment/web ")
    assert "more lines" in report and "Refused requests (the last 8 of 20)" in report
    assert len(report.splitlines()) < 65


def test_the_docs_page(cluster, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    run_page("seeing.md", cluster, tmp_path)


MANY = """\
Namespace default
  deployment/web                              100/100 ready
  └─ replicaset/web-585cd456dd                100/100 ready, revision 1
     └─ pod/web-585cd456dd-xxxxx and 99 more  Running
  service/web                                 ClusterIP
"""

CUSTOM = """\
Namespace default
  widget/good    Ready
  └─ configmap/settings
! widget/bad     not Ready: No [2JDisk
  widget/phased  Baking
  widget/odd
! widget/held    Terminating, held by example.com/cleanup
"""

JOBS = """\
Namespace default
  cronjob/tidy                   @hourly
! └─ job/tidy-29453820           Failed: BackoffLimitExceeded
!    └─ pod/tidy-29453820-xxxxx  Error
  buildconfig/shop
  └─ build/shop-1                Complete
     └─ pod/shop-1-build         Completed
        └─ configmap/shop-1-ca and 2 more
"""

REPORT = """\
Namespace default
! deployment/web                             0/4 ready
! └─ replicaset/web-7bc8644cf5               0/4 ready, revision 1
!    └─ pod/web-7bc8644cf5-xxxxx and 3 more  ImagePullBackOff

Warning events
  pod/web-7bc8644cf5-xxxxx and 3 more: Failed: Failed to pull image "shop:typo": failed to pull and unpack
    image "docker.io/library/shop:typo": failed to resolve reference "docker.io/library/shop:typo":
    docker.io/library/shop:typo: not found
  pod/web-7bc8644cf5-xxxxx and 3 more: Failed: Error: ErrImagePull
  pod/web-7bc8644cf5-xxxxx and 3 more: Failed: Error: ImagePullBackOff

Pod behaviors
  podbehavior-1: match: {image: shop:typo}, outcome: ImagePullBackOff

Faults
  fault-2: match: {resources: [secrets]}, status: 503, times: 3, status.hits: 2

Refused requests
  2 times: 503 GET /api/v1/namespaces/default/secrets (admin, fault fault-2): the server is currently unable
    to handle the request
  404 GET /api/v1/namespaces/default/pods/none (admin): pods "none" not found
"""
