"""The life of CustomResourceDefinitions. On a real cluster these run inside the API server."""

from fakeapi.runtime.dormant import Dormant

CONTROLLERS = (
    Dormant(
        "crd-naming",
        f"{__name__}.naming:DefinitionNaming",
        ("customresourcedefinitions.apiextensions.k8s.io",),
        manager="kube-apiserver",
    ),
    Dormant(
        "crd-cleanup",
        f"{__name__}.cleanup:DefinitionCleanup",
        ("customresourcedefinitions.apiextensions.k8s.io",),
        manager="kube-apiserver",
    ),
)
