"""ClusterVersion, from which `oc version` and many operators learn which OpenShift this is."""

from collections.abc import Iterable

from fakeapi.meta import times
from fakeapi.meta.objects import Obj, dig
from fakeapi.meta.settings import Settings
from fakeapi.resources.install import Bootstrap
from fakeapi.resources.stand_in import CustomLikeStrategy, LastInDiscovery
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import STATUS
from fakeapi.schema.decode import decode

VERSION = "4.20.2"
_IMAGE = f"quay.io/openshift-release-dev/ocp-release:{VERSION}-x86_64"
_CLUSTER_ID = "00000000-0000-4000-8000-000000000420"


class ClusterVersionStrategy(CustomLikeStrategy):
    def warnings(self, new: Obj, old: Obj | None) -> Iterable[str]:
        if "desiredUpdate" in new["spec"]:
            yield "fakeapi does not simulate cluster upgrades"


def _condition(obj: Obj, kind: str) -> Obj:
    return next((each for each in dig(obj, "status", "conditions", default=()) if each["type"] == kind), {})


def _completed(obj: Obj, now: float) -> str:
    history = dig(obj, "status", "history", default=())
    return next((entry["version"] for entry in history if entry["state"] == "Completed"), "")


CLUSTER_VERSIONS = LastInDiscovery(
    api_version="config.openshift.io/v1",
    kind="ClusterVersion",
    plural="clusterversions",
    namespaced=False,
    strategy=ClusterVersionStrategy(),
    subresources=(STATUS,),
    columns=(
        NAME,
        Column("Version", _completed),
        Column("Available", lambda obj, now: _condition(obj, "Available").get("status")),
        Column("Progressing", lambda obj, now: _condition(obj, "Progressing").get("status")),
        Column(
            "Since", lambda obj, now: times.age(_condition(obj, "Progressing").get("lastTransitionTime"), now), "date"
        ),
        Column("Status", lambda obj, now: _condition(obj, "Progressing").get("message")),
    ),
)


def _version(settings: Settings) -> list[Obj]:
    metadata = {"name": "version", "generation": 1}
    head = {"kind": "ClusterVersion", "apiVersion": CLUSTER_VERSIONS.api_version, "metadata": metadata}
    return [head | {"spec": {"clusterID": _CLUSTER_ID, "channel": "stable-4.20"}}]


def _installed(obj: Obj, now: str) -> Obj:
    release = {"version": VERSION, "image": _IMAGE}
    conditions = (
        {"type": "Available", "status": "True", "message": f"Done applying {VERSION}"},
        {"type": "Failing", "status": "False"},
        {"type": "Progressing", "status": "False", "message": f"Cluster version is {VERSION}"},
    )
    status = {
        "desired": release,
        "history": [release | {"state": "Completed", "startedTime": now, "completionTime": now}],
        "observedGeneration": 1,
        "conditions": [condition | {"lastTransitionTime": now} for condition in conditions],
    }
    stored: Obj = obj | decode(CLUSTER_VERSIONS.schema, obj | {"status": status}, [])
    return stored


INSTALLED_VERSION = Bootstrap(6, _version, dated=_installed, ready_made=True)
