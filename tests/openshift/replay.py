"""Replays what the real `oc` did against OpenShift 4.20, and compares all that was stable about the outcome.

A file in recordings/ is named `NN-<namespace>.txt`, holds only what the real cluster answered, and has sections:

    == NAME.yaml    a file that commands read, one JSON document a line
    == transcript   the steps below; after a command come its stdout, its stderr (`! `) and `[exit N]` unless 0
    == history      each state of each ReplicationController
    == events       the Events about DeploymentConfigs, sorted
    == final        `kind/name path JSON`: a part of an object at the end

    $ command           runs to its end
    & command           runs on from its first line of output, and is compared at the end
    ~ sleep N           advances the clock
    ~ wait kind/name X  advances the clock until X is a word of the object's `summary`
    ~ behave SPEC       creates a PodBehavior
"""

import base64
import difflib
import http.client
import itertools
import json
import os
import re
import shlex
import ssl
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from fakeapi.meta.objects import dig

RECORDINGS = Path(__file__).with_name("recordings")
STEP, PATIENCE, AFTERMATH = 0.05, 120, 2.5
BEHAVIORS = (
    {"match": {"labels": {"deploymentconfig": "web"}}, "logs": "(application output)"},
    {"match": {"image": "*:never-ready"}, "outcome": "NeverReady"},
    {"match": {"image": "*:pull-fails"}, "outcome": "ImagePullBackOff"},
    {"match": {"image": "*:slow"}, "readySeconds": 5},
)
_SHOWN = {
    "phase": "openshift.io/deployment.phase",
    "desired": "kubectl.kubernetes.io/desired-replicas",
    "original": "kubectl.kubernetes.io/original-replicas",
    "cancelled": "openshift.io/deployment.cancelled",
}
_VARYING = (
    (r"apps.openshift.io/v1 DeploymentConfig is deprecated in v4.14\+, unavailable in v4.10000\+", "<DC deprecated>"),
    (r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d", "<time>"),
    (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "<uid>"),
    (r'"resourceVersion":"\d+"', '"resourceVersion":"<version>"'),
    (r"(?i)(\d+ \w+|less than a second|about an? \w+) ago", "<ago>"),
    (r"(?<=\d) \(\w+ ago\)", ""),  # the time of a restart, which the recorded node did not report
    (r"(?<=\s)((\d+[smhdy])+|<invalid>)(?=\s|$)", "<age>"),
    (r"(?<=\d)-[bcdfghjklmnpqrstvwxz2456789]{5}\b", "-<random>"),
    (r"(?<=\S)\s{2,}|\t", " "),
)


def _masked(text):
    for pattern, replacement in _VARYING:
        text = re.sub(pattern, replacement, text)
    return text


def stable(lines):
    """Output without what varies from run to run. Rows of pods are sorted again, once their names are masked."""
    kept = [_masked(line).rstrip() for line in lines if line.strip() and not line.startswith("Waiting for ")]
    groups = itertools.groupby(kept, lambda line: bool(re.match(r"pod/|\S+-\d+-\S+ \d+/\d+ ", line)))
    return [line for are_pods, group in groups for line in (sorted(group) if are_pods else group)]


def untimed(value):
    """A part of an object, without what varies from run to run."""
    if isinstance(value, dict):
        left_out = ("lastUpdateTime", "lastTransitionTime", "openshift.io/encoded-deployment-config")
        result = {name: untimed(part) for name, part in value.items() if name not in left_out}
        if "conditions" in result:
            result["conditions"].sort(key=lambda condition: condition["type"])
        return result
    if isinstance(value, list):
        return [untimed(part) for part in value]
    return _masked(value) if isinstance(value, str) else value


def summary(obj):
    if obj["kind"] != "ReplicationController":
        ended = [dig(each, "state", "terminated", "reason") for each in obj["status"].get("containerStatuses", ())]
        return " ".join(filter(None, [obj["status"].get("phase"), *ended]))
    annotations = obj["metadata"]["annotations"]
    words = [f"replicas={obj['spec']['replicas']}"]
    words += [f"{word}={annotations[name]}" for word, name in _SHOWN.items() if name in annotations]
    reason = annotations.get("openshift.io/deployment.status-reason")
    return " ".join([*words, f'reason="{reason}"'] if reason else words)


class Api:
    """Plain requests, for what `Cluster` has no method."""

    def __init__(self, cluster):
        config = yaml.safe_load(cluster.kubeconfig.read_text())
        authority = base64.b64decode(config["clusters"][0]["cluster"]["certificate-authority-data"]).decode()
        self._context, self._address = ssl.create_default_context(cadata=authority), urlsplit(cluster.url).netloc
        self._token = config["users"][0]["user"]["token"]

    def _open(self, method, path, body=None):
        connection = http.client.HTTPSConnection(self._address, context=self._context, timeout=30)
        media = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": media}
        connection.request(method, path, None if body is None else json.dumps(body), headers)
        return closing(connection)

    def request(self, method, path, body=None):
        """The status code and the body, decoded if it is JSON."""
        with self._open(method, path, body) as connection:
            reply = connection.getresponse()
            text = reply.read().decode()
        return reply.status, json.loads(text) if text.startswith("{") else text

    def history(self, path, since):
        """Each state that the objects of a collection have had since a resource version."""
        versions = [int(item["metadata"]["resourceVersion"]) for item in self.request("GET", path)[1]["items"]]
        states, seen = [], int(since)
        with self._open("GET", f"{path}?watch=true&resourceVersion={since}") as connection:
            reply = connection.getresponse()
            while seen < max(versions, default=0):
                event = json.loads(reply.readline())
                seen = int(event["object"]["metadata"]["resourceVersion"])
                states += [event["object"]] if event["type"] != "DELETED" else []
        return states


def behave(cluster, spec):
    name = f"behavior-{len(cluster.list('podbehaviors'))}"
    cluster.apply({"apiVersion": "fakeapi.test/v1", "kind": "PodBehavior", "metadata": {"name": name}, "spec": spec})


class Replay:
    """Needs a cluster with a frozen clock, and a folder for the commands to run in."""

    def __init__(self, name, cluster, folder):
        parts = re.split(r"(?m)^== (\S+)\n", (RECORDINGS / f"{name}.txt").read_text())
        self.sections = {title: text.splitlines() for title, text in zip(parts[1::2], parts[2::2], strict=True)}
        self.cluster, self.folder, self.api = cluster, folder, Api(cluster)
        self.namespace = name.partition("-")[2]

    def run(self):
        since = self._prepare()
        with ExitStack() as running:
            background = []
            for step in re.split(r"\n(?=[$&~] )", "\n".join(self.sections["transcript"])):
                head, *expected = step.splitlines()
                self.cluster.settle()
                if head[0] == "~":
                    verb, _, argument = head[2:].partition(" ")
                    getattr(self, f"_{verb}")(argument)
                    continue
                process = running.enter_context(self._start(head[2:]))
                running.callback(process.kill)
                if head[0] == "&":
                    background.append((head, process, expected, process.stdout.readline()))
                else:
                    _compare_output(head, process, expected)
            for waiting in background:
                _compare_output(*waiting)
        self.cluster.clock.advance(AFTERMATH)
        _compare("history", self._history(since), self.sections.get("history", []))
        _compare("events", self._events(), self.sections.get("events", []))
        for line in self.sections.get("final", ()):
            self._compare_part(*line.split(" ", 2))

    def _prepare(self):
        for title, lines in self.sections.items():
            if "." in title:
                (self.folder / title).write_text("\n".join(lines))
        config = yaml.safe_load(self.cluster.kubeconfig.read_text())
        config["contexts"][0]["context"]["namespace"] = self.namespace
        (self.folder / "kubeconfig").write_text(json.dumps(config))
        self.cluster.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.namespace}})
        for spec in BEHAVIORS:
            behave(self.cluster, spec)
        return self.cluster.get(f"namespace/{self.namespace}")["metadata"]["resourceVersion"]

    def _start(self, command):
        paths = {"KUBECONFIG": str(self.folder / "kubeconfig"), "HOME": str(self.folder), "PATH": os.environ["PATH"]}
        pipe = subprocess.PIPE
        return subprocess.Popen(shlex.split(command), cwd=self.folder, env=paths, stdout=pipe, stderr=pipe, bufsize=0)

    def _sleep(self, seconds):
        self.cluster.clock.advance(float(seconds))

    def _behave(self, spec):
        behave(self.cluster, yaml.safe_load(spec))

    def _wait(self, argument):
        reference, word = argument.split()
        kind, name = reference.split("/")
        for _ in range(int(PATIENCE / STEP)):
            found = self.cluster.list(kind, namespace=self.namespace, fields=f"metadata.name={name}")
            if found and {word, f"phase={word}"} & set(summary(found[0]).split()):
                self.cluster.clock.advance(AFTERMATH if word in ("Complete", "Failed") else 0)
                return
            self.cluster.clock.advance(STEP)
        raise AssertionError(f"{reference} did not become {word}: {[summary(obj) for obj in found]}")

    def _history(self, since):
        states = self.api.history(f"/api/v1/namespaces/{self.namespace}/replicationcontrollers", since)
        states.sort(key=lambda state: state["metadata"]["name"])
        return [line for line, _ in itertools.groupby(f"rc/{rc['metadata']['name']} {summary(rc)}" for rc in states)]

    def _events(self):
        events = self.cluster.list("events", namespace=self.namespace, fields="involvedObject.kind=DeploymentConfig")
        line = "{type} {reason} DeploymentConfig/{involvedObject[name]} from={source[component]}: {message}"
        return sorted({line.format(**event) for event in events})

    def _compare_part(self, reference, path, expected):
        value = self.cluster.get(reference, namespace=self.namespace)
        for step in path.split("."):
            value = value[int(step) if step.isdigit() else step]
        _compare(f"{reference} {path}", _lines(untimed(value)), _lines(json.loads(expected)))


def _lines(value):
    return json.dumps(value, indent=1, sort_keys=True).splitlines()


def _compare_output(head, process, expected, already_read=b""):
    out, err = process.communicate(timeout=60)
    lines = [*(already_read + out).decode().splitlines(), *(f"! {line}" for line in err.decode().splitlines())]
    _compare(head, stable([*lines, f"[exit {process.returncode}]"] if process.returncode else lines), expected)


def _compare(what, actual, expected):
    difference = difflib.unified_diff(expected, actual, "OpenShift", "fakeapi", lineterm="", n=1)
    assert actual == expected, "\n".join([what, *difference])
