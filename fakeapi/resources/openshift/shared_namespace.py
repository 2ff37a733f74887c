"""The namespace `openshift`, whose image streams and templates all users may read."""

from fakeapi.resources.install import Bootstrap

NAME = "openshift"
SHARED_NAMESPACE = Bootstrap(
    5, lambda settings: [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAME}}], "openshift-apiserver"
)
