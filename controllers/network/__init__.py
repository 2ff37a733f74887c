"""What follows from a Service or Ingress: Endpoints, EndpointSlices and outside addresses."""

from fakeapi.runtime.dormant import Dormant

from .endpoints import EndpointsController
from .endpointslices import EndpointSliceController
from .loadbalancer import LoadBalancerController
from .mirroring import MirroringController

CONTROLLERS = (
    EndpointsController,
    EndpointSliceController,
    MirroringController,
    LoadBalancerController,
    Dormant(
        "ingress-address",
        f"{__name__}.ingress:IngressAddressController",
        ("ingresses.networking.k8s.io",),
        manager="ingress-address",
    ),
)
