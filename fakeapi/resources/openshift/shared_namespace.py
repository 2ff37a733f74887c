"""The namespace `openshift`, whose image streams and templates all users may read."""

from fakeapi.resources.install import Seed

NAME = "openshift"
SHARED_NAMESPACE = Seed(
    5, lambda settings: [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAME}}], "openshift-apiserver"
)
