"""Runs a page of the docs against a cluster, block by block, in one folder.

- A block with `title="NAME"` after its language is saved under that name.
- In a `console` block, each `$ ` line is a command for bash. It continues after a final backslash, and exported
  variables carry over. The cluster settles before each. A command must succeed, unless it is shown with a line that
  starts with `error` or `Error`, and then it must fail.
- Output, where any is shown, must match. `...` stands for any text within a line, and alone for any number of lines.
  The amount of white space and empty lines do not count.
- A `python` block runs with the name `cluster` bound. Names carry over.
- A block with `skip` after its language is only for reading.

`run_recipe` runs the scripts in a saved block that is a GitHub workflow or a GitLab pipeline.
"""

import contextlib
import os
import re
import signal
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import yaml

DOCS = Path(__file__).resolve().parents[2] / "docs"
COMMAND_TIMEOUT = 90
_BLOCK = re.compile(r"^```(\w*)(.*)\n((?s:.*?))^```$", re.MULTILINE)
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def run_page(page, cluster, folder):
    """`page` is a file in docs/, or an absolute path."""
    names, ran = {"cluster": cluster}, 0
    for language, options, text in _BLOCK.findall((DOCS / page).read_text()):
        if "skip" in options.split():
            continue
        if title := re.search(r'title="([^"]+)"', options):
            (folder / title[1]).parent.mkdir(parents=True, exist_ok=True)
            (folder / title[1]).write_text(text)
        elif language == "python":
            with contextlib.chdir(folder):
                exec(compile(text, str(page), "exec"), names)
            ran += 1
        elif language == "console":
            for command, shown in _COMMAND.findall(text):
                cluster.settle()
                _check(command, shown, *_run(command, cluster, folder))
                ran += 1
    assert ran, f"{page} has nothing to run"


def run_recipe(file, folder):
    """Each step gets a shell of its own, and no KUBECONFIG but from an earlier step. Returns all that they printed.

    What only installs programs is left out: a step named `Install...`, and `before_script`.
    """
    recipe, variables, printed = yaml.safe_load((folder / file).read_text()), folder / ".github-env", ""
    if "jobs" in recipe:
        steps = [step for job in recipe["jobs"].values() for step in job["steps"]]
        scripts = [step["run"] for step in steps if "run" in step and not step.get("name", "").startswith("Install")]
        base = _environment(folder) | {"GITHUB_ENV": str(variables)}
    else:
        scripts = ["\n".join(job.get(part, ())) for job in recipe.values() for part in ("script", "after_script")]
        base = _environment(folder)
    variables.write_text("")
    for script in filter(None, scripts):
        environment = base | dict(line.split("=", 1) for line in variables.read_text().splitlines())
        status, output = _bash(f"set -e\n{script}", environment, folder)
        assert status == 0, f"{script}\n--- it printed, with exit status {status}\n{output}"
        printed += output
    return printed


def matches(shown, output):
    pattern = "".join(
        r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n" for line in _lines(shown)
    )
    return re.fullmatch(pattern, "".join(f"{line}\n" for line in _lines(output))) is not None


def _lines(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def _check(command, shown, status, output):
    report = f"$ {command}\n--- the page shows\n{shown}--- it printed, with exit status {status}\n{output}"
    should_fail = re.search(r"^[Ee]rror", shown, re.MULTILINE) is not None
    assert (status != 0) == should_fail, report
    assert not shown.strip() or matches(shown, output), report


def _run(command, cluster, folder):
    script = f"[ ! -f .exports ] || . ./.exports\n{command}\nstatus=$?\nexport -p >~/.exports\nexit $status"
    return _bash(script, _environment(folder) | {"KUBECONFIG": str(cluster.kubeconfig)}, folder)


def _environment(folder):
    """`fakeapi` is on PATH even if the virtual environment is not active."""
    kept = {name: value for name, value in os.environ.items() if name not in ("KUBECONFIG", "GITHUB_ENV")}
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    return kept | {"HOME": str(folder), "PATH": path, "COLUMNS": "80", "LINES": "40"}


def _bash(script, environment, folder):
    """Its exit status and output. Nothing that it started outlives it, but for a cluster from `fakeapi up`."""
    with tempfile.TemporaryFile("w+") as output:
        shell = subprocess.Popen(
            ["bash", "-o", "pipefail", "-c", script],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            process_group=0,
        )
        try:
            shell.wait(COMMAND_TIMEOUT)
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(shell.pid, signal.SIGKILL)
            shell.wait()
        output.seek(0)
        return shell.returncode, output.read()
