"""`explore` on operators written with kopf and with controller-runtime.

Each has a planted fault for each sort of disturbance, which the variable PLANTED switches on. Without one it is sound.
A test replays only the disturbance that finds its fault. With EXPLORE_FULLY=1 it tries them all.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from conformance import tools
from tests.cli.running import FAKEAPI

HERE = Path(__file__).parent
EXAMPLE = HERE.parent / "explore"
TICKETS = r"serviceaccounts default/kept-ticket-\*: [2-9] at the end, but 1 in a good run"
FAULTS = {
    "kill": ("kill:operator:create:configmaps:{settings}", "secrets default/kept-key: none at the end"),
    "lose-reply": ("lose-reply:operator:create:serviceaccounts:1", TICKETS),
    "refusal": ("500:operator:update:configmaps:2", 'configmaps default/kept-settings: data.color is "red"'),
    "withhold": ("withhold:test:delete:widgets.example.com:1", "configmaps default/gone-entry: 1 at the end"),
    "lag": ("lag:operator:create:serviceaccounts:1", TICKETS),
    "stale-list": ("stale-list:operator:create:serviceaccounts:1", TICKETS),
}
pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module", params=["kopf", "controller-runtime"])
def operator(request, tmp_path_factory):
    """The command, and which of the ConfigMaps that it creates is a Widget's settings."""
    if request.param == "kopf":
        command = [
            sys.executable,
            str(EXAMPLE / "run_kopf.py"),
            "--standalone",
            "-A",
            str(EXAMPLE / "kopf_operator.py"),
        ]
        return shlex.join(command), 1
    program = tmp_path_factory.mktemp("widgets") / "manager"
    subprocess.run(["go", "build", "-o", program, "./widgets"], cwd=HERE / "go", check=True)
    return shlex.quote(str(program)), 2


def explore(command, planted, *flags):
    variables = {"PLANTED": planted, "PATH": f"{tools.require('kubectl').parent}{os.pathsep}{os.environ['PATH']}"}
    words = ["--load", EXAMPLE / "widgets.yaml", "--operator", command, "--patience=5", *flags]
    return subprocess.run(
        [*FAKEAPI, "explore", *words, "--", "sh", EXAMPLE / "e2e.sh"],
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )


@pytest.mark.parametrize("planted", FAULTS)
def test_a_planted_fault_is_found(operator, planted):
    (command, settings), (disturbance, symptom) = operator, FAULTS[planted]
    flags = [] if os.environ.get("EXPLORE_FULLY") else ["--replay", disturbance.format(settings=settings)]

    done = explore(command, planted, *flags)

    assert (done.returncode, bool(re.search(symptom, done.stdout))) == (3, True), done.stdout


def test_the_sound_twin_is_not_blamed(operator):
    done = explore(operator[0], "", *([] if os.environ.get("EXPLORE_FULLY") else ["--runs=24"]))

    assert done.returncode == 0, done.stdout
