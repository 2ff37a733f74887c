"""Builds: the controllers of BuildConfigs and of Builds, and the builder that runs in a build's pod.

Upstream: pkg/build in openshift/openshift-controller-manager.
"""

from .build_controller import BuildController
from .builder import BUILDER
from .config_controller import BuildConfigController

CONTROLLERS = (BuildConfigController, BuildController)
PROGRAMS = (BUILDER,)
