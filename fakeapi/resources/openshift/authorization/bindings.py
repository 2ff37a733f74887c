"""Builds the RBAC bindings that OpenShift makes."""

from fakeapi.meta.objects import Obj

RBAC = "rbac.authorization.k8s.io"


def group_subject(name: str) -> Obj:
    return {"kind": "Group", "apiGroup": RBAC, "name": name}


def account_subject(namespace: str, name: str) -> Obj:
    return {"kind": "ServiceAccount", "name": name, "namespace": namespace}


def user_subject(name: str) -> Obj:
    match name.split(":"):
        case ["system", "serviceaccount", namespace, account]:
            return account_subject(namespace, account)
    return {"kind": "User", "apiGroup": RBAC, "name": name}


def binding(name: str, role: str, subject: Obj, *, namespace: str = "", role_kind: str = "ClusterRole") -> Obj:
    """A RoleBinding, or without a namespace a ClusterRoleBinding."""
    return {
        "kind": "RoleBinding" if namespace else "ClusterRoleBinding",
        "apiVersion": f"{RBAC}/v1",
        "metadata": {"name": name, "namespace": namespace} if namespace else {"name": name},
        "subjects": [subject],
        "roleRef": {"apiGroup": RBAC, "kind": role_kind, "name": role},
    }
