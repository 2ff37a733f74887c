"""What follows from a Service or Ingress: Endpoints, EndpointSlices and outside addresses."""

from fakeapi.helpers.service import by_users
from fakeapi.runtime.dormant import Dormant

_IN_USE = tuple((table, by_users, True) for table in ("services", "endpoints", "endpointslices.discovery.k8s.io"))

CONTROLLERS = (
    Dormant("endpoints", f"{__name__}.endpoints:EndpointsController", (), _IN_USE),
    Dormant("endpointslice", f"{__name__}.endpointslices:EndpointSliceController", (), _IN_USE),
    Dormant("endpointslice-mirroring", f"{__name__}.mirroring:MirroringController", (), _IN_USE),
    Dormant(
        "load-balancer",
        f"{__name__}.loadbalancer:LoadBalancerController",
        (),
        _IN_USE[:1],
        manager="cloud-controller-manager",
    ),
    Dormant(
        "ingress-address",
        f"{__name__}.ingress:IngressAddressController",
        ("ingresses.networking.k8s.io",),
        manager="ingress-address",
    ),
)
