"""The logs of containers."""

import subprocess
from contextlib import closing

import pytest

from conformance.client import Connection, Server


def test_options(bench):
    bench.behave(logs="one\ntwo")
    bench.run()
    bench.advance(60)
    bench.behave(logs="three")
    assert bench.kubectl("logs", "p") == "one\ntwo\nthree\n"
    assert bench.kubectl("logs", "p", "--tail=2", "--limit-bytes=6") == "two\nth"
    assert bench.kubectl("logs", "p", "--since=30s", "--timestamps") == "2026-01-01T00:01:00.000000000Z three\n"
    assert bench.kubectl("logs", "p", "--since-time=2026-01-01T00:00:01Z") == "three\n"


def test_echo(bench):
    bench.run(container={"command": ["sh", "-c", "echo 'a;  b' c"]}, restartPolicy="Never")
    assert bench.kubectl("logs", "p", "--follow") == "a;  b c\n"


def test_previous(bench):
    bench.behave(outcome="CrashLoopBackOff", logs="panic")
    bench.run()
    assert bench.kubectl("logs", "p") == bench.kubectl("logs", "p", "--previous") == "panic\n"
    bench.behave(outcome="Running", logs="listening")
    assert (bench.kubectl("logs", "p"), bench.kubectl("logs", "p", "--previous")) == ("listening\n", "panic\n")


def test_following_ends_with_the_container(bench):
    bench.behave(runSeconds=10, logs="begun")
    bench.run(restartPolicy="Never")
    with closing(Connection(Server.from_kubeconfig(bench.cluster.kubeconfig))) as connection:
        lines = connection.open("GET", "/api/v1/namespaces/default/pods/p/log?follow=true")
        assert lines.readline() == b"begun\n"
        bench.behave(runSeconds=10, logs="done")
        bench.advance(10)
        assert lines.read() == b"done\n"


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ((), 'container "app" in pod "p" is waiting to start: trying and failing to pull image'),
        (("--previous",), 'previous terminated container "app" in pod "p" not found'),
    ],
)
def test_a_container_that_never_ran(bench, flags, complaint):
    bench.behave(outcome="ImagePullBackOff")
    bench.run()
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        bench.kubectl("logs", "p", *flags)
    assert complaint in refusal.value.stderr
