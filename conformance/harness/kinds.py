"""Handles on resources. A scenario module declares any other `Kind` it needs for itself."""

from dataclasses import dataclass
from typing import Any

from conformance.client import Obj


@dataclass(frozen=True)
class Kind:
    api_version: str
    kind: str
    plural: str
    namespaced: bool = True

    def __call__(self, name: str | None, /, *, metadata: Obj | None = None, **fields: Any) -> Obj:
        """A manifest of this kind: `SECRETS("keys", type="Opaque", metadata={"labels": ...})`."""
        named = {} if name is None else {"name": name}
        return {"apiVersion": self.api_version, "kind": self.kind, "metadata": named | (metadata or {}), **fields}

    def path(self, namespace: str | None, name: str | None = None, sub: str | None = None) -> str:
        root = "/apis" if "/" in self.api_version else "/api"
        scope = f"namespaces/{namespace}" if self.namespaced and namespace else None
        return "/".join(part for part in (root, self.api_version, scope, self.plural, name, sub) if part)


CONFIG_MAPS = Kind("v1", "ConfigMap", "configmaps")
EVENTS = Kind("v1", "Event", "events")
NAMESPACES = Kind("v1", "Namespace", "namespaces", namespaced=False)
NODES = Kind("v1", "Node", "nodes", namespaced=False)
PODS = Kind("v1", "Pod", "pods")
REPLICATION_CONTROLLERS = Kind("v1", "ReplicationController", "replicationcontrollers")
SECRETS = Kind("v1", "Secret", "secrets")
SERVICES = Kind("v1", "Service", "services")
SERVICE_ACCOUNTS = Kind("v1", "ServiceAccount", "serviceaccounts")
DAEMON_SETS = Kind("apps/v1", "DaemonSet", "daemonsets")
DEPLOYMENTS = Kind("apps/v1", "Deployment", "deployments")
REPLICA_SETS = Kind("apps/v1", "ReplicaSet", "replicasets")
STATEFUL_SETS = Kind("apps/v1", "StatefulSet", "statefulsets")
CRON_JOBS = Kind("batch/v1", "CronJob", "cronjobs")
JOBS = Kind("batch/v1", "Job", "jobs")
CRDS = Kind("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", namespaced=False)
