"""Takes out of output and objects what varies from run to run. Recordings and replays pass through the same masks."""

import itertools
import json
import re

_RANDOM = "[bcdfghjklmnpqrstvwxz2456789]"
_SPAN = r"(?i:\d+ (second|minute|hour|day|week|month|year)s?|less than a second|about an? \w+)"
_VARYING = (
    (r"apps.openshift.io/v1 DeploymentConfig is deprecated in v4.14\+, unavailable in v4.10000\+", "<DC deprecated>"),
    (r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d|\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d", "<time>"),
    (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "<uid>"),
    (r'"resourceVersion":"\d+"', '"resourceVersion":"<version>"'),
    (rf"{_SPAN} ago", "<ago>"),
    (rf"{_SPAN} old|(?:(?<=running for )|(?<=cancelled for )){_SPAN}", "<span>"),
    (r"(?<=\d) \(\w+ ago\)", ""),  # the time of a restart, which the recorded node did not report
    (rf"(?<=menu-){_RANDOM}{{8,10}}\b|(?<=pod-template-hash=)\w+", "<hash>"),
    (rf"(?<=[\d>])-{_RANDOM}{{5}}\b", "-<random>"),
    (r"\b[a-z]{4}-[A-F0-9]{6}\b", "<generated>"),  # from the one expression in the recorded template
    (r"127[.-]0[.-]0[.-]1:\d+", "<server>"),
    (r"\b(10|172)(\.\d+){3}\b", "<ip>"),
    (r"\bnode-\d+\b", "<node>"),
    (r"(?<=--image=)[\w.]+(?=/e2e-test-images)", "<registry>"),
    (r"(Version: v\d+\.\d+)\.\S+", r"\1"),
    (r"(?<=\S)\s{2,}|\t", " "),
)
_UNORDERED = re.compile(  # rows ordered by a masked name, by a Go map, by whole seconds, or by a race inside `oc`
    r"pod/|replicaset\.apps/|\S+-\d+-\S+ \d+/\d+ |\w+:\w+ \S+@sha256:|build\S+ (marked for cancellation|cancelled)"
    r"| +(Normal|Warning) \w+ <age>"
)
_GAP = r"(\s{2,}|\t)"
_AGE = re.compile(r"((\d+[smhdy])+|<invalid>)(?= |$)")
_AGE_COLUMNS = {"AGE", "Age", "DURATION", "Duration"}
_LEFT_OUT = ("lastUpdateTime", "lastTransitionTime", "managedFields", "openshift.io/encoded-deployment-config")
# The recorded cluster had neither SecurityContextConstraints nor the service CA. test_constraints.py checks these keys.
_OF_CONSTRAINTS = (
    r"openshift\.io/(sa\.)?scc[\w.-]*|seccomp\.security\.alpha\.kubernetes\.io/pod"
    r"|security\.openshift\.io/[\w-]+|pod-security\.kubernetes\.io/(audit|warn)(-version)?"
)
_SERVICE_CA = "configmap/openshift-service-ca.crt"


def _masked(text):
    text = re.sub(rf',"({_OF_CONSTRAINTS})":"[^"]*"', "", text)
    for pattern, replacement in _VARYING:
        text = re.sub(pattern, replacement, text)
    return text


def stable(lines):
    """Lines of output. A JSON document that fills whole lines becomes one line, with its keys in order."""
    kept = [
        _masked(line).rstrip()
        for line in _without_ages(_folded(lines))
        if line.strip() and not line.startswith(("Waiting for ", _SERVICE_CA))
    ]
    groups = itertools.groupby(kept, lambda line: bool(_UNORDERED.match(line)))
    return [line for unordered, group in groups for line in (sorted(group) if unordered else group)]


def _without_ages(lines):
    """Masks an age only in the column of a table that holds one: `100m` may be a quantity, and `600s` a time-out."""
    column = None
    for line in lines:
        cells = re.split(_GAP, line)
        headed = [index for index, cell in enumerate(cells) if cell in _AGE_COLUMNS]
        if headed or not line.strip():
            column = headed[0] if headed else None
        elif column is not None and column < len(cells) and (age := _AGE.match(cells[column])):
            cells[column] = f"<age>{cells[column][age.end() :]}"
        yield "".join(cells)


def _folded(lines):
    rest = "".join(f"{line}\n" for line in lines)
    while rest:
        line, _, after = rest.partition("\n")
        if line == "{" or (line.startswith('{"kind"') and line.endswith("}")):
            document, end = json.JSONDecoder().raw_decode(rest)
            line, after = json.dumps(untimed(document), separators=(",", ":"), sort_keys=True), rest[end:]
        yield line
        rest = after


def untimed(value):
    """A part of an object."""
    if isinstance(value, list):
        return [untimed(part) for part in value]
    if not isinstance(value, dict):
        return _masked(value) if isinstance(value, str) else value
    result = {
        name: untimed(part)
        for name, part in value.items()
        if name not in _LEFT_OUT and not re.fullmatch(_OF_CONSTRAINTS, name)
    }
    if result.get("creationTimestamp", "") is None:  # which Kubernetes 1.34 no longer prints
        del result["creationTimestamp"]
    if "duration" in result:
        result["duration"] = "<duration>"
    if result.get("conditions"):
        result["conditions"].sort(key=lambda condition: condition["type"])
    return result
