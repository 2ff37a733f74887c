"""What the shell promises beyond running scripts: where it gives up, its limits, and that a saved run carries on."""

import shlex
import shutil
import subprocess

import pytest

from tests.support.scripts import Generator
from tests.support.shell import run

APPENDS = "dd if=/dev/zero of=f bs=1M count=16; while :; do echo >> f; done"


@pytest.mark.parametrize(
    ("script", "why"),
    [
        ("exec /app/server", "it runs /app/server"),
        ("until nslookup db; do sleep 2; done", "it runs nslookup"),
        ("chown -R 1000 /data || exit 1", "it runs chown"),
        ("x=$(curl -s a | grep b); exit 1", "it runs curl"),
        ("[ -f /etc/app.conf ] || exit 1", "the file /etc/app.conf is not known"),
        ("for f in /docker-entrypoint.d/*; do exit 1; done", "the contents of /docker-entrypoint.d are not known"),
        ("grep -P a /dev/null", "it runs `grep -P a /dev/null`"),
        ("echo > /dev/tcp/db/5432", "it uses the network"),
        ("a=(1 2); exit 1", "the syntax of `a=(1 2)` is not simulated"),
        ("cat <> f", "the script could not be parsed"),
        ("f() { f; }; f", "the script is nested too deeply"),
        ("x=a; while :; do x=$x$x; done", "a value is longer than 64 MiB"),
        ("while :; do sleep 1 & i=$!; done", "it starts more than 200 processes"),
    ],
)
def test_it_stops_at_the_first_unknown_thing(script, why):
    job, printed = run(f"echo before\n{script}\necho after")
    assert (job.unknown, job.status, printed) == (why, None, "before\n")


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash to compare with")
@pytest.mark.parametrize(
    "script",
    [
        "set -Eeuo pipefail; for ((i=0; i<4; i++)); do ((i == 1)) && continue; echo $i; done; ((i = 0)); echo no",
        r'[[ web-12 =~ ^([a-z]+)-([0-9]+)$ ]] || exit 1; echo ${BASH_REMATCH[2]} "${BASH_REMATCH[1]}"',
        r'[[ axb =~ a\.b ]] || [[ axb =~ "a.b" ]] || echo literal; for i in {3..1}; do echo $i; done',
    ],
)
def test_everyday_bash(script):
    real = subprocess.run(["bash", "-c", script], capture_output=True, text=True, timeout=60, check=False)
    job, printed = run(f"bash -c {shlex.quote(script)}")
    assert (job.status, printed) == (real.returncode, real.stdout)


@pytest.mark.parametrize("script", ["yes", "i=0; while :; do i=$((i+1)); done", "cat /dev/zero > /dev/null", APPENDS])
def test_a_loop_that_never_waits_is_busy(script):
    assert run(script)[0].is_busy


@pytest.mark.parametrize(
    "loop", ["while :; do :; done", "while :; do sleep 1; done", "while :; do sleep 5 & wait; done"]
)
def test_a_loop_that_changes_nothing_sets_no_timer(loop):
    job, _ = run(loop, seconds=20)
    assert (job.is_over, job.wake_at) == (False, None)


def test_an_idle_loop_keeps_its_rhythm():
    job, printed = run("(sleep 100; touch f) & until [ -f f ]; do sleep 7; done; date +%s")
    assert (job.status, printed) == (0, "105\n")


@pytest.mark.parametrize(
    "script",
    [
        "for i in a b c; do echo $i; sleep 1; done > f; cat f",
        "f() { local n=$1; sleep 1; echo $n; sleep 1; return 2; }; f a || f b; echo $? $n",
        "i=0; while [ $i -lt 3 ]; do i=$((i+1)); case $i in 2) sleep 1; echo two;; *) (sleep 2; echo $i);; esac; done",
        "(sleep 3; echo late; exit 4) & echo early; sleep 1; wait $!; echo $?",
        "trap 'echo a; sleep 1; echo b' EXIT; sleep 1; exit 3",
        "for i in 1 2; do echo $i; sleep 1; done | sed s/^/x/",
        "echo a; A=c sh -c 'echo b; sleep 1; echo $A'; echo $A",
        "exec > f; echo a; sleep 1; echo b; exec > /proc/1/fd/1; cat f",
        "printf 'a\\nb\\n' > f; while read l; do echo $l; sleep 1; done < f",
        "for l in $(echo a; sleep 1; echo b); do echo $l; done",
        "seq 2 | while read l; do echo $l; sleep 1; done",
    ],
)
def test_a_saved_run_carries_on(script):
    (plain, expected), (restored, printed) = run(script), run(script, restoring=True, seconds=50)
    assert expected
    assert (restored.status, printed) == (plain.status, expected)


def test_random_values_follow_the_seed():
    script = "echo $RANDOM $RANDOM; mktemp; tr -dc a-z < /dev/urandom | head -c 8"
    first = run(script)[1]
    assert (run(script)[1], len(set(first.split()))) == (first, 4)


def test_damaged_scripts_raise_nothing():
    for seed in range(200):
        generator = Generator(seed)
        script = generator.script()
        at = generator.random.randrange(len(script))
        job, _ = run(
            script[:at] + generator.pick(["", *"\"'`$(){}|&;<>\\\n#\0\xff-"]) + script[at + generator.pick([0, 1, 9]) :]
        )
        assert job.is_over or job.wake_at is None
