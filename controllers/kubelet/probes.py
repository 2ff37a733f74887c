"""Startup, liveness and readiness probes. Upstream: pkg/kubelet/prober.

A probe that has reached its verdict and depends on nothing but files is idle: it sets no timer until something in the
pod changes, and then takes up its period again. So healthy pods cost nothing while the clock advances.
"""

import math
from typing import TYPE_CHECKING

from fakeapi.meta.objects import Obj
from fakeapi.resources.simulation import http, matching
from fakeapi.shell import from_shell
from fakeapi.shell.machine import Pipe, Stream

from . import environment
from .decision import Decision
from .run import Run

if TYPE_CHECKING:
    from .process import ShellProcess

_MAX_OUTPUT = 10 * 1024


def _port(run: Run, probe: Obj) -> Obj | None:
    """Returns the PodBehavior's port that an HTTP probe meets, if that answers by itself."""
    if "httpGet" not in probe or not run.script.behaviors:
        return None
    wanted = probe["httpGet"]["port"]
    number = next((port["containerPort"] for port in run.spec.get("ports", ()) if port.get("name") == wanted), wanted)
    port = matching.port((each for each in run.script.behaviors if not each.get("keepProbes")), number)
    return None if port is None or "localPort" in port else port


def _is_told_to_fail(run: Run, kind: str) -> bool:
    return kind in (matching.answer(run.script.behaviors, "failingProbes") or ())


def prober_of(run: Run, kind: str, started_at: float, *, passes: bool) -> "Prober | None":
    """Returns None for a probe that is assumed to pass. `passes` is what the container's status says so far."""
    probe = run.spec[f"{kind}Probe"]
    is_run = "exec" in probe and "outcome" not in run.script.overrules and not run.sandbox.lacks_secrets
    is_answered = is_run or _port(run, probe)
    if not is_answered and not _is_told_to_fail(run, kind):
        return None
    prober: Prober = run.probes.get(kind) or run.probes.setdefault(kind, Prober(run, kind, started_at, passes))
    return prober


class Prober:
    def __init__(self, run: Run, kind: str, started_at: float, passes: bool) -> None:
        self._run, self._kind, self._probe = run, kind, run.spec[f"{kind}Probe"]
        self._period, delay = self._probe["periodSeconds"], self._probe.get("initialDelaySeconds", 0)
        self.verdict: bool | None = passes or None
        """It is False once `failureThreshold` is reached."""
        kubelet = run.sandbox.kubelet
        self._due = started_at + (delay or self._period)
        self._catch_up(kubelet.clock.now() - 1)
        self._is_trial = not passes and (not delay or kubelet.context.settings.pace == "instant")
        """The next attempt is made ahead of time, and counts only if it succeeds."""
        self._failures = self._successes = 0
        self._idle_at: int | None = None
        self._process: ShellProcess | None = None
        self._output, self._began, self._changes = Pipe(), 0.0, 0

    def _catch_up(self, now: float) -> None:
        """Moves on to the first tick that is later than `now`."""
        self._due += max(0, math.floor((now - self._due) / self._period) + 1) * self._period

    def poll(self, decision: Decision) -> str | None:
        """Makes or continues the attempt that is due. Returns the message of an Event, if one has just failed."""
        sandbox, now = self._run.sandbox, decision.facts.now
        if self._idle_at == sandbox.changes:
            sandbox.has_idle_probe = True
            return None
        if self._idle_at is not None:
            self._idle_at = None
            self._catch_up(now)
        if self._process is None:
            if not (decision.paused() if self._is_trial else decision.reached(self._due)):
                return None
            self._began, self._changes = now, sandbox.changes
        if (outcome := self._attempt(decision)) is None:
            return None
        passed, message, may_vary = outcome
        was_trial, self._is_trial = self._is_trial, False
        self._count(passed, was_trial=was_trial)
        if self.verdict == passed and not may_vary and self._changes == sandbox.changes:
            self._idle_at, sandbox.has_idle_probe = sandbox.changes, True
        else:
            self._catch_up(now)
            decision.reached(self._due)
        is_silent = passed or (was_trial and (self._kind == "startup" or "initialDelaySeconds" in self._probe))
        return None if is_silent else f"{self._kind.title()} probe failed: {message}"

    def _count(self, passed: bool, *, was_trial: bool) -> None:
        if was_trial and not passed:
            return
        self._successes, self._failures = (self._successes + 1, 0) if passed else (0, self._failures + 1)
        skips_ahead = was_trial and self._run.sandbox.kubelet.context.settings.pace == "instant"
        if skips_ahead or self._successes >= self._probe["successThreshold"]:
            self.verdict = True
        elif self._failures >= self._probe["failureThreshold"]:
            self.verdict = False

    def _attempt(self, decision: Decision) -> tuple[bool, str, bool] | None:
        """Returns whether it passed, its output, and whether time alone may change that. Returns None while it runs."""
        run, probe = self._run, self._probe
        if self._process is None:
            if _is_told_to_fail(run, self._kind):
                return False, self._refusal(), False
            if (port := _port(run, probe)) is not None:
                status = http.answer(port, "GET", probe["httpGet"]["path"], run.read_file).code
                return status < 400, f"HTTP probe failed with statuscode: {status}", False
            self._output = Pipe(bounded=False)
            plain = {entry["name"]: entry.get("value", "") for entry in run.spec.get("env", ())}
            command = [environment.expand(word, plain) for word in probe["exec"].get("command", ())]
            self._process = run.launch("probe", command, (Stream(), self._output, self._output), self._stepped)
            run.others[self] = self._process
            self._process.step()
        job, timeout = self._process.job, probe["timeoutSeconds"]
        is_answered = job.status is not None or job.unknown is not None
        if not is_answered and not decision.reached(self._began + timeout):
            return None
        self._process.close()
        self._process = None
        may_vary = bool(job.machine.clock_reads)
        if not is_answered:
            return (
                False,
                f'command timed out: "{" ".join(probe["exec"]["command"])}" timed out after {timeout}s',
                may_vary,
            )
        return not job.status, from_shell(self._output.take(_MAX_OUTPUT)), may_vary

    def _stepped(self) -> None:
        if self._process is not None and self._process.job.is_over and self._process.job.machine.sleeps:
            self._run.sandbox.wake()

    def _refusal(self) -> str:
        """Returns what a probe of this sort says when nothing answers."""
        if "exec" in self._probe:
            return ""
        action = self._probe.get("httpGet") or self._probe.get("tcpSocket") or self._probe["grpc"]
        named = (
            port["containerPort"] for port in self._run.spec.get("ports", ()) if port.get("name") == action["port"]
        )
        address = f"{self._run.sandbox.address}:{next(named, action['port'])}"
        refused = f"dial tcp {address}: connect: connection refused"
        return (
            f'Get "{action["scheme"].lower()}://{address}{action["path"]}": {refused}' if "path" in action else refused
        )
