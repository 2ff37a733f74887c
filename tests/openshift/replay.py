"""Replays what the real `oc` did against OpenShift 4.20, and compares all that was stable about the outcome.

A file in recordings/ is named `NN-<namespace>.txt`, holds only what the real cluster answered, and has sections:

    == NAME.yaml    a file that commands read, one JSON document a line
    == transcript   the steps below; after a command come its stdout, its stderr (`! `) and `[exit N]` unless 0
    == history      each state of each ReplicationController, and of each object of the other kinds that it names
    == events       the Events about DeploymentConfigs and the other kinds that it names, sorted
    == final        `kind/name path JSON`: a part of an object at the end

    $ command           runs to its end; `curl` is acted out, and needs no such program
    & command           runs on from its first line of output, and is compared at `~ join` or at the end
    ~ sleep N           advances the clock
    ~ wait kind/name X  advances the clock until X is a word of the object's `summary`
    ~ behave SPEC       creates a PodBehavior

$SERVER and $TOKEN in a command are the cluster's address and the caller's token.
"""

import base64
import difflib
import getopt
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

from tests.openshift.masks import stable, untimed
from tests.openshift.summaries import summary

RECORDINGS = Path(__file__).with_name("recordings")
STEP, PATIENCE, AFTERMATH = 0.05, 120, 2.5
BEHAVIORS = (
    {"match": {"labels": {"deploymentconfig": "web"}}, "logs": "(application output)"},
    {"match": {"image": "*:never-ready"}, "outcome": "NeverReady"},
    {"match": {"image": "*:pull-fails"}, "outcome": "ImagePullBackOff"},
    {"match": {"image": "*:slow"}, "readySeconds": 5},
    {"match": {"name": "*-build"}, "outcome": "Succeeded", "runSeconds": 2, "logs": "(build output)"},
)
COLLECTIONS = {
    "rc": "/api/v1/namespaces/{}/replicationcontrollers",
    "deploy": "/apis/apps/v1/namespaces/{}/deployments",
    "is": "/apis/image.openshift.io/v1/namespaces/{}/imagestreams",
    "bc": "/apis/build.openshift.io/v1/namespaces/{}/buildconfigs",
    "build": "/apis/build.openshift.io/v1/namespaces/{}/builds",
}


class Api:
    """Plain requests, for what `Cluster` has no method."""

    def __init__(self, cluster, kubeconfig=None):
        config = yaml.safe_load((kubeconfig or cluster.kubeconfig).read_text())
        authority = base64.b64decode(config["clusters"][0]["cluster"]["certificate-authority-data"]).decode()
        self._context, self._address = ssl.create_default_context(cadata=authority), urlsplit(cluster.url).netloc
        self._token = config["users"][0]["user"]["token"]

    def open(self, method, path, body=None, accept="*/*", patch="merge"):
        media = f"application/{patch}-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": media, "Accept": accept}
        return self.send(method, path, None if body is None else json.dumps(body), headers)

    def send(self, method, path, text, headers):
        """A connection on which just this has been sent."""
        connection = http.client.HTTPSConnection(self._address, context=self._context, timeout=30)
        connection.request(method, path, text, headers)
        return closing(connection)

    def request(self, method, path, body=None, accept="*/*", patch="merge"):
        """The status code and the body, decoded if it is JSON."""
        with self.open(method, path, body, accept, patch) as connection:
            reply = connection.getresponse()
            text, self.warnings = reply.read().decode(), reply.headers.get_all("Warning", [])
        return reply.status, json.loads(text) if text.startswith("{") else text

    def history(self, path, since):
        """Each state that the objects of a collection have had since a resource version."""
        versions = [int(item["metadata"]["resourceVersion"]) for item in self.request("GET", path)[1]["items"]]
        states, seen = [], int(since)
        with self.open("GET", f"{path}?watch=true&resourceVersion={since}") as connection:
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
    """Needs a cluster with a frozen clock, and a folder for the commands to run in.

    They run as the cluster's admin in a fresh project, or as `user`, who starts with none.
    """

    def __init__(self, name, cluster, folder, user=None):
        parts = re.split(r"(?m)^== (\S+)\n", (RECORDINGS / f"{name}.txt").read_text())
        self.sections = {title: text.splitlines() for title, text in zip(parts[1::2], parts[2::2], strict=True)}
        self.cluster, self.folder, self.api = cluster, folder, Api(cluster)
        self.namespace = name.partition("-")[2]
        self.user, self.background = user, []
        self.config = yaml.safe_load((cluster.kubeconfig_for(user=user) if user else cluster.kubeconfig).read_text())

    def run(self):
        since = self._prepare()
        with ExitStack() as running:
            for step in re.split(r"\n(?=[$&~] )", "\n".join(self.sections["transcript"])):
                head, *expected = step.splitlines()
                self.cluster.settle()
                self._step(head, expected, running)
            self._join()
        self.cluster.clock.advance(AFTERMATH)
        history, events = self.sections.get("history", []), self.sections.get("events", [])
        _compare("history", self._history(since, {"rc", *(line.split("/")[0] for line in history)}), history)
        _compare("events", self._events({"DeploymentConfig", *(re.split("[ /]", line)[2] for line in events)}), events)
        for line in self.sections.get("final", ()):
            self._compare_part(*line.split(" ", 2))

    def _step(self, head, expected, running):
        verb, _, argument = head[2:].partition(" ")
        if head[0] == "~":
            getattr(self, f"_{verb}")(*filter(None, [argument]))
        elif verb == "curl":
            _compare(head, stable(self._curl(*self._words(argument)).splitlines()), expected)
        else:
            process = running.enter_context(self._start(head[2:]))
            running.callback(process.kill)
            if head[0] == "&":
                self.background.append((head, process, expected, process.stdout.readline()))
            else:
                _compare_output(head, process, expected)

    def _prepare(self):
        for title, lines in self.sections.items():
            if "." in title:
                (self.folder / title).write_text("\n".join(lines))
        context = self.config["contexts"][0]
        context["name"] = self.config["current-context"] = "real"
        context["context"].pop("namespace", None)
        if not self.user:
            context["context"]["namespace"] = self.namespace
            request = {"metadata": {"name": self.namespace}}
            assert self.api.request("POST", "/apis/project.openshift.io/v1/projectrequests", request)[0] == 201
        (self.folder / "kubeconfig").write_text(json.dumps(self.config))
        for spec in BEHAVIORS:
            behave(self.cluster, spec)
        return self.api.request("GET", "/api/v1/namespaces")[1]["metadata"]["resourceVersion"]

    def _words(self, command):
        token = self.config["users"][0]["user"]["token"]
        return shlex.split(command.replace("$SERVER", self.cluster.url).replace("$TOKEN", token))

    def _start(self, command):
        paths = {"KUBECONFIG": str(self.folder / "kubeconfig"), "HOME": str(self.folder), "PATH": os.environ["PATH"]}
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(self._words(command), cwd=self.folder, env=paths | {"TZ": "UTC"}, bufsize=0, **pipes)

    def _curl(self, *words):
        pairs, (url,) = getopt.getopt(words, "sw:H:X:d:")
        options, headers = dict(pairs), dict(value.split(": ") for flag, value in pairs if flag == "-H")
        text = options.get("-d")
        if text and text.startswith("@"):
            text = (self.folder / text[1:]).read_text()
        method = options.get("-X", "POST" if text else "GET")
        with self.api.send(method, urlsplit(url).path, text, headers) as connection:
            reply = connection.getresponse()
            trailer = options.get("-w", "").replace("\\n", "\n").replace("%{http_code}", str(reply.status))
            return reply.read().decode() + trailer

    def _join(self):
        while self.background:
            _compare_output(*self.background.pop(0))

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

    def _history(self, since, kinds):
        rows = [
            (f"{kind}/{state['metadata']['name']}", summary(state))
            for kind in kinds
            for state in self.api.history(COLLECTIONS[kind].format(self.namespace), since)
        ]
        return [" ".join(row) for row, _ in itertools.groupby(sorted(rows, key=lambda row: row[0]))]

    def _events(self, kinds):
        events = self.cluster.list("events", namespace=self.namespace)
        line = "{type} {reason} {involvedObject[kind]}/{involvedObject[name]} from={source[component]}: {message}"
        return sorted({line.format(**event) for event in events if event["involvedObject"]["kind"] in kinds})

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


def _unfolded(lines):
    """Long lines of JSON in pieces, so that a difference shows where it is."""
    return [piece for line in lines for piece in re.split(r'(?<=,)(?=")', line)]


def _compare(what, actual, expected):
    difference = difflib.unified_diff(_unfolded(expected), _unfolded(actual), "OpenShift", "fakeapi", lineterm="", n=1)
    assert actual == expected, "\n".join([what, *difference])
