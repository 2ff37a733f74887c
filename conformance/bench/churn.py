"""Whether memory stays flat while a cluster is used without pause."""

import itertools
from time import monotonic

from conformance.bench import report, sides, work
from conformance.bench.sides import Side
from conformance.bench.sizes import Sizes
from conformance.harness.kinds import CONFIG_MAPS, DEPLOYMENTS, JOBS, PODS, SERVICES
from conformance.harness.manifests import config_map, deployment, template

SAMPLES = 10
FLAT = 0.05  # growth over the second half; in the first, the bounded histories and logs fill up
LASTING = "lasting"


def churn(sizes: Sizes) -> None:
    report.table(f"Churn for {sizes.churn_seconds} s", "After", "Cycles", "Memory", "Target", "Verdict")
    with sides.fake() as side:
        work.create(side, DEPLOYMENTS, "default", [deployment(LASTING, replicas=3)])
        report.row("0 s", "0", report.memory(side.memory()), "", "")
        began, numbers, samples = monotonic(), itertools.count(1), []
        for sample in range(1, SAMPLES + 1):
            for number in numbers:
                _cycle(side, number)
                if monotonic() - began >= sizes.churn_seconds * sample / SAMPLES:
                    break
            samples.append(side.memory())
            report.row(f"{monotonic() - began:.0f} s", report.count(number), report.memory(samples[-1]), "", "")
    growth = samples[-1] / samples[SAMPLES // 2 - 1] - 1
    report.row("Flat: growth over the second half", "", *report.at_most(growth, FLAT, report.percent))


def _cycle(side: Side, number: int) -> None:
    """Names, labels and images never repeat, so whatever is kept by one of them shows as growth."""
    name, image = f"churn-{number}", f"shop:v{number}"
    namespace = work.new_namespace(side, name)
    with work.watching(side, PODS.path(namespace)):  # abandoned unread
        side.api.call("POST", SERVICES.path(namespace), SERVICES(name, spec=_service_spec(name)))
        side.api.call("POST", JOBS.path(namespace), JOBS(name, spec={"template": _job_template(name)}))
        for kind, manifest in (
            (DEPLOYMENTS, deployment(name, replicas=2)),
            (work.DEPLOYMENT_CONFIGS, work.deployment_config(f"{name}-config", replicas=1)),
        ):
            work.create(side, kind, namespace, [manifest])
            work.roll(side, kind, namespace, [manifest["metadata"]["name"]], image)
    work.roll(side, DEPLOYMENTS, "default", [LASTING], image)
    side.api.call("POST", CONFIG_MAPS.path("default"), config_map(name, mode=name))
    side.api.call("DELETE", CONFIG_MAPS.path("default", name))
    work.delete_namespace(side, namespace)
    side.api.call("POST", "/fakeapi/v1/advance?by=10m")


def _service_spec(app: str) -> dict[str, object]:
    return {"selector": {"app": app}, "ports": [{"port": 80}]}


def _job_template(name: str) -> dict[str, object]:
    return template(f"{name}-job", restartPolicy="Never")
