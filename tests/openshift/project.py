"""A project of an ordinary user, on a cluster with the profile, and plain requests as any user."""

from tests.openshift.replay import Api

RBAC = "rbac.authorization.k8s.io"
SHOP = "shop"


def obj(api_version, kind, name, namespace=SHOP, annotations=None, labels=None, **parts):
    metadata = {"name": name, "namespace": namespace, "annotations": annotations, "labels": labels}
    metadata = {key: value for key, value in metadata.items() if value}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **parts}


def pod(name="web", image="shop:1", container=None, **spec):
    return obj("v1", "Pod", name, spec={"containers": [{"name": "app", "image": image} | (container or {})], **spec})


def deployment(name="web", **pod_options):
    template = {"metadata": {"labels": {"app": name}}, "spec": pod(**pod_options)["spec"]}
    return obj("apps/v1", "Deployment", name, spec={"selector": {"matchLabels": {"app": name}}, "template": template})


def grant(role, kind, name, namespace=SHOP, of=SHOP):
    subject = {"kind": kind, "name": name} | ({"namespace": of} if kind == "ServiceAccount" else {})
    reference = {"apiGroup": RBAC, "kind": "ClusterRole", "name": role}
    return obj(f"{RBAC}/v1", "RoleBinding", f"{role}-{name}", namespace, subjects=[subject], roleRef=reference)


def path_of(manifest, plural=None):
    version, namespace = manifest["apiVersion"], manifest["metadata"].get("namespace")
    root = "/api/v1" if version == "v1" else f"/apis/{version}"
    return f"{root}{f'/namespaces/{namespace}' if namespace else ''}/{plural or manifest['kind'].lower() + 's'}"


class As:
    """Requests by one user, who has logged in. `warnings` has those of the last one."""

    def __init__(self, cluster, user=None, **options):
        self.api = Api(cluster, cluster.kubeconfig_for(user=user, **options) if user or options else None)

    def send(self, method, path, body=None, **options):
        code, answer = self.api.request(method, path, body, **options)
        self.warnings = self.api.warnings
        return code, answer

    def create(self, manifest, plural=None):
        code, answer = self.send("POST", path_of(manifest, plural), manifest)
        assert code == 201, answer
        return answer

    def refused(self, manifest, plural=None, code=403):
        found, answer = self.send("POST", path_of(manifest, plural), manifest)
        assert found == code, answer
        return answer["message"]


def new_project(cluster, name=SHOP, user="dana"):
    (owner := As(cluster, user)).create(obj("project.openshift.io/v1", "ProjectRequest", name, None))
    cluster.settle()
    return owner
