"""The common kinds of monitoring, the console and the Operator Lifecycle Manager, which every cluster has.

Nothing acts on them. They are served because one missing kind aborts a whole install.
"""

from fakeapi.resources.stand_in import stand_in

_MONITORING, _CONSOLE, _OLM = "monitoring.coreos.com", "console.openshift.io/v1", "operators.coreos.com"

ALERTMANAGERS = stand_in(f"{_MONITORING}/v1", "Alertmanager", "am", namespaced=True)
ALERTMANAGER_CONFIGS = stand_in(f"{_MONITORING}/v1beta1", "AlertmanagerConfig", "amcfg", namespaced=True)
POD_MONITORS = stand_in(f"{_MONITORING}/v1", "PodMonitor", "pmon", namespaced=True)
PROBES = stand_in(f"{_MONITORING}/v1", "Probe", "prb", namespaced=True)
PROMETHEUSES = stand_in(f"{_MONITORING}/v1", "Prometheus", "prom", namespaced=True, plural="prometheuses")
PROMETHEUS_RULES = stand_in(f"{_MONITORING}/v1", "PrometheusRule", "promrule", namespaced=True)
SERVICE_MONITORS = stand_in(f"{_MONITORING}/v1", "ServiceMonitor", "smon", namespaced=True)
THANOS_RULERS = stand_in(f"{_MONITORING}/v1", "ThanosRuler", "ruler", namespaced=True)

CONSOLE_CLI_DOWNLOADS = stand_in(_CONSOLE, "ConsoleCLIDownload")
CONSOLE_EXTERNAL_LOG_LINKS = stand_in(_CONSOLE, "ConsoleExternalLogLink")
CONSOLE_LINKS = stand_in(_CONSOLE, "ConsoleLink")
CONSOLE_NOTIFICATIONS = stand_in(_CONSOLE, "ConsoleNotification")
CONSOLE_PLUGINS = stand_in(_CONSOLE, "ConsolePlugin")
CONSOLE_QUICK_STARTS = stand_in(_CONSOLE, "ConsoleQuickStart")
CONSOLE_SAMPLES = stand_in(_CONSOLE, "ConsoleSample")
CONSOLE_YAML_SAMPLES = stand_in(_CONSOLE, "ConsoleYAMLSample")

CATALOG_SOURCES = stand_in(f"{_OLM}/v1alpha1", "CatalogSource", "catsrc", namespaced=True)
CLUSTER_SERVICE_VERSIONS = stand_in(f"{_OLM}/v1alpha1", "ClusterServiceVersion", "csv", "csvs", namespaced=True)
INSTALL_PLANS = stand_in(f"{_OLM}/v1alpha1", "InstallPlan", namespaced=True)
SUBSCRIPTIONS = stand_in(f"{_OLM}/v1alpha1", "Subscription", "sub", "subs", namespaced=True)
OPERATOR_GROUPS = stand_in(f"{_OLM}/v1", "OperatorGroup", "og", namespaced=True)
OPERATOR_CONDITIONS = stand_in(f"{_OLM}/v2", "OperatorCondition", "condition", namespaced=True)
