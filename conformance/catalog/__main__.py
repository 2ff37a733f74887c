"""Writes the catalog: a file for each API group and version, a type a line."""

import json
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from ..client import Connection
from ..real import control_plane
from ..tools import BIN
from .derive import META, Catalog, full_name, package_name
from .gotypes import GoType, Program

TARGET = Path(__file__).parents[2] / "fakeapi" / "schema" / "catalog"
OPENSHIFT_GROUPS = (
    *("apps", "authorization", "build", "image", "oauth", "project"),
    *("quota", "route", "security", "template", "user"),
)
# Kinds that the Kubernetes control plane does not publish, and of whose groups we need no more. `oc` has them.
FROM_OC = {
    "com.github.openshift.api.config.v1.ClusterVersion": "config.openshift.io/v1",
    "io.k8s.api.extensions.v1beta1.Scale": "extensions/v1beta1",
    "io.k8s.metrics.pkg.apis.metrics.v1beta1.NodeMetrics": "metrics.k8s.io/v1beta1",
    "io.k8s.metrics.pkg.apis.metrics.v1beta1.PodMetrics": "metrics.k8s.io/v1beta1",
}


def published_schemas() -> dict[str, Any]:
    schemas: dict[str, Any] = {}
    with control_plane() as server, closing(Connection(server)) as connection:
        for path in json.loads(connection.send("GET", "/openapi/v3").raw)["paths"]:
            schemas |= connection.call("GET", f"/openapi/v3/{path}").get("components", {}).get("schemas", {})
    return schemas


def kubernetes_kinds(schemas: dict[str, Any]) -> dict[str, str]:
    """The API version of each kind, by the name of its type."""
    return {
        name: f"{kinds[0]['group']}/{kinds[0]['version']}".lstrip("/")
        for name, schema in schemas.items()
        if (kinds := schema.get("x-kubernetes-group-version-kind")) and name.startswith("io.k8s.") and META not in name
    }


def openshift_kinds(structs: dict[str, GoType]) -> dict[str, str]:
    versions = {f"com.github.openshift.api.{group}.v1": f"{group}.openshift.io/v1" for group in OPENSHIFT_GROUPS}
    return {
        name: versions[package]
        for name, struct in structs.items()
        if (package := package_name(struct.package)) in versions
        and any(field.kind == "struct" and field.name == "TypeMeta" for field, _ in struct.fields())
    }


def write(name: str, entries: dict[str, Any]) -> None:
    lines = (f'"{key}":{json.dumps(entries[key], separators=(",", ":"))}' for key in sorted(entries))
    (TARGET / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main() -> None:
    schemas = published_schemas()
    server, oc = ({full_name(s): s for s in Program(BIN / name).structs()} for name in ("kube-apiserver", "oc"))
    from_server, from_oc = kubernetes_kinds(schemas), openshift_kinds(oc) | FROM_OC
    catalog = Catalog(schemas)
    catalog.add(server[name] for name in [*from_server, f"{META}.DeleteOptions", f"{META}.Status"])
    catalog.add(oc[name] for name in from_oc)

    packages: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, entry in catalog.entries.items():
        package, _, short = name.rpartition(".")
        packages[package][short] = entry
    for path in TARGET.glob("*.json"):
        if path.stem not in (*packages, "index"):
            path.unlink()
    for package, entries in packages.items():
        write(package, entries)
    write("index", {version: name.rpartition(".")[0] for name, version in (from_server | from_oc).items()})
    print(f"{len(catalog.entries)} types in {len(packages)} files")


main()
