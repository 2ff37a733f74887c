"""Every admission plugin, in the order in which they run. Upstream: pkg/kubeapiserver/options/plugins.go."""

from fakeapi.rest.interfaces import Admission

from .certificates import NoMasterCertificates, SignerPermissions
from .chain import Chain
from .claim_resize import PersistentVolumeClaimResize
from .create_on_update import CreateOnUpdate
from .default_ingress_class import DefaultIngressClass
from .default_storage_class import DefaultStorageClass
from .default_tolerations import DefaultTolerationSeconds
from .limit_ranger import LimitRanger
from .namespace_lifecycle import ImmortalNamespaces, NamespaceLifecycle
from .pod_security.plugin import NamespaceSecurity, PodSecurity, TemplateSecurity
from .priority import OneDefaultClass, PodPriority
from .resource_quota import QuotaAdmission
from .runtime_class import PodRuntimeClass
from .service_account import ServiceAccountAdmission
from .storage_protection import StorageObjectInUseProtection
from .webhooks.dispatch import MutatingWebhooks, ValidatingWebhooks


def chain() -> Admission:
    built_in = [
        NamespaceLifecycle(),
        ImmortalNamespaces(),
        CreateOnUpdate(),
        LimitRanger(),
        ServiceAccountAdmission(),
        PodSecurity(),
        TemplateSecurity(),
        NamespaceSecurity(),
        PodPriority(),
        OneDefaultClass(),
        DefaultTolerationSeconds(),
        DefaultStorageClass(),
        StorageObjectInUseProtection(),
        PersistentVolumeClaimResize(),
        PodRuntimeClass(),
        DefaultIngressClass(),
        SignerPermissions(),
        NoMasterCertificates(),
    ]
    # Quota comes last, so that nothing is booked for a write that another plugin refuses.
    return Chain([*built_in, MutatingWebhooks(earlier=Chain(built_in)), ValidatingWebhooks(), QuotaAdmission()])
