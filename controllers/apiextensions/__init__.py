"""The life of CustomResourceDefinitions. On a real cluster these run inside the API server."""

from .cleanup import DefinitionCleanup
from .naming import DefinitionNaming

CONTROLLERS = (DefinitionNaming, DefinitionCleanup)
