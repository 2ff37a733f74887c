"""What a profile consists of."""

from dataclasses import dataclass, field

from fakeapi.meta.identity import User
from fakeapi.meta.settings import Settings
from fakeapi.resources.install import Bootstrap, declared
from fakeapi.runtime.controller import Controller


@dataclass(frozen=True, kw_only=True)
class Profile:
    settings: Settings = field(default_factory=Settings)
    """The options, with the admission plugins and controllers to turn on or off. Flags and keywords win over them."""
    admin: User | None = None
    """Who the cluster's kubeconfig logs in as, with a client certificate. Without one, it has the admin's token."""
    controllers: tuple[type[Controller], ...] = ()
    """Controllers that run besides the installed ones."""
    objects: tuple[Bootstrap, ...] = ()
    """Objects that a new cluster has besides the usual ones."""
    without_objects: tuple[Bootstrap, ...] = ()
    """Those of the usual objects that it does not have."""

    def bootstrap(self, settings: Settings) -> list[Bootstrap]:
        """Returns all objects of a new cluster, in the order of their creation."""
        usual = [each for each in declared(openshift=settings.openshift).bootstrap if each not in self.without_objects]
        own = [each for each in self.objects if settings.openshift or not each.openshift]
        return sorted([*usual, *own], key=lambda each: each.order)
