"""Writes the default roles and bindings of a real control plane: `python -m conformance.catalog.roles`."""

import json
from contextlib import closing
from pathlib import Path
from typing import Any

from ..client import Connection, Obj, poll
from ..real import control_plane

TARGET = Path(__file__).parents[2] / "fakeapi" / "resources" / "rbac" / "defaults.json"
KINDS = ("ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding")
LABEL = "kubernetes.io/bootstrapping=rbac-defaults"


def defaults(connection: Connection) -> list[Obj]:
    """All but those of the controllers, which in fakeapi need no roles."""
    return [
        {"kind": kind} | item
        for kind in KINDS
        for item in connection.call("GET", f"/apis/rbac.authorization.k8s.io/v1/{kind.lower()}s?labelSelector={LABEL}")[
            "items"
        ]
        if not item["metadata"]["name"].startswith("system:controller:")
    ]


def is_aggregated(objects: list[Obj]) -> bool:
    rules = {obj["metadata"]["name"]: obj["rules"] or [] for obj in objects if obj["kind"] == "ClusterRole"}
    return all(
        rule in rules["admin"] for name in ("admin", "edit", "view") for rule in rules[f"system:aggregate-to-{name}"]
    )


def compacted(objects: list[Obj]) -> dict[str, list[Any]]:
    """Most objects have the same labels, annotations and field owners, so each names its entry in a list of those."""
    shared: list[Obj] = []
    rows = []
    for obj in objects:
        meta = obj["metadata"]
        owners = [{name: part for name, part in entry.items() if name != "time"} for entry in meta["managedFields"]]
        common = {"labels": meta["labels"], "annotations": meta["annotations"], "managedFields": owners}
        if common not in shared:
            shared.append(common)
        place = {name: meta[name] for name in ("name", "namespace") if name in meta}
        rows.append([shared.index(common), obj | {"metadata": place}])
    return {"metadata": shared, "objects": rows}


def main() -> None:
    with control_plane() as server, closing(Connection(server)) as connection:
        poll(lambda: is_aggregated(defaults(connection)), "the roles to be aggregated", timeout=60)
        data = compacted(defaults(connection))
    sections = (
        f'"{name}":[\n' + ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows) + "\n]"
        for name, rows in data.items()
    )
    TARGET.write_text("{" + ",".join(sections) + "}\n")
    print(f"{len(data['objects'])} roles and bindings")


if __name__ == "__main__":
    main()
