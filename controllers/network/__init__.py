"""What follows from a Service or Ingress: Endpoints, EndpointSlices and outside addresses."""

from .endpoints import EndpointsController
from .endpointslices import EndpointSliceController
from .ingress import IngressAddressController
from .loadbalancer import LoadBalancerController
from .mirroring import MirroringController

CONTROLLERS = (
    EndpointsController,
    EndpointSliceController,
    MirroringController,
    LoadBalancerController,
    IngressAddressController,
)
