"""What `oc get routes` shows."""

from fakeapi.meta import conditions
from fakeapi.meta.objects import Obj, dig
from fakeapi.rest.columns import NAME, Column


def _host(route: Obj, now: float) -> str:
    wanted: str = route["spec"].get("host", "")
    if not (entries := route["status"].get("ingress")):
        return wanted
    verdicts = [(entry.get("host", ""), conditions.find(entry.get("conditions"), "Admitted")) for entry in entries]
    hosts = [host for host, verdict in verdicts if verdict and verdict["status"] == "True"]
    refusals = [verdict.get("reason", "") for _, verdict in verdicts if verdict and verdict["status"] == "False"]
    if not hosts:
        return str(refusals[-1]) if refusals else "Pending"
    shown = wanted if wanted in hosts else hosts[-1]
    if refusals:
        return f"{shown} ... {len(refusals)} rejected"
    return f"{shown} ... {len(hosts) - 1} more" if hosts[1:] else shown


def _services(route: Obj, now: float) -> str:
    backends = [route["spec"]["to"], *route["spec"].get("alternateBackends", ())]
    total = sum(backend["weight"] for backend in backends)
    if total and len(backends) == 1:
        return str(backends[0]["name"])
    return ",".join(f"{backend['name']}({backend['weight'] * 100 // (total or 1)}%)" for backend in backends)


def _termination(route: Obj, now: float) -> str:
    tls = route["spec"].get("tls", {})
    return "/".join(tls[name] for name in ("termination", "insecureEdgeTerminationPolicy") if name in tls)


COLUMNS = (
    NAME,
    Column("Host/Port", _host),
    Column("Path", lambda route, now: route["spec"].get("path", "")),
    Column("Services", _services),
    Column("Port", lambda route, now: str(dig(route, "spec", "port", "targetPort", default="<all>"))),
    Column("Termination", _termination),
    Column("Wildcard", lambda route, now: route["spec"]["wildcardPolicy"]),
)
