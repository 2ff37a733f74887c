"""What follows from a Service: its Endpoints, its EndpointSlices and the address of its load balancer."""

from .endpoints import EndpointsController
from .endpointslices import EndpointSliceController
from .loadbalancer import LoadBalancerController
from .mirroring import MirroringController

CONTROLLERS = (EndpointsController, EndpointSliceController, MirroringController, LoadBalancerController)
