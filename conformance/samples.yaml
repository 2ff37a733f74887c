# One valid manifest for each resource that the real server can create, under its plural. samples.py reads this.
# UNIQUE becomes a name of the run's own, and is the name of a cluster-scoped object; a namespaced one is "sample".
# Nothing here may affect another scenario: selectors match nothing, no class is a default, and no workload runs a pod.

shared:
  - &labels {app: sample}
  - &selector {matchLabels: *labels}
  - &nothing {matchLabels: {nobody: UNIQUE}}
  - &nowhere {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [UNIQUE]}]}]}
  - &pod
    schedulerName: nobody
    nodeSelector: {disk: UNIQUE}
    containers:
      - name: main
        image: shop:1
        args: [serve]
        env: [{name: MODE, value: a}, {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
        ports: [{name: http, containerPort: 8080}]
        resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {memory: 128Mi}}
        readinessProbe: {httpGet: {path: /ready, port: http}}
        securityContext: {runAsNonRoot: true, capabilities: {drop: [ALL]}}
        volumeMounts: [{name: settings, mountPath: /etc/shop}]
    volumes: [{name: settings, configMap: {name: settings, optional: true}}]
    tolerations: [{key: spot, operator: Exists, effect: NoSchedule}]
  - &template {metadata: {labels: *labels}, spec: *pod}
  - &job
    suspend: true
    completions: 2
    parallelism: 2
    backoffLimit: 3
    template: {metadata: {labels: *labels}, spec: {<<: *pod, restartPolicy: Never}}
  - &rules [{apiGroups: [UNIQUE.example.com], resources: [widgets], resourceNames: [one], verbs: [get, list]}]
  - &subjects [{kind: User, name: UNIQUE}, {kind: ServiceAccount, name: UNIQUE, namespace: default}]
  - &writes {apiGroups: [UNIQUE.example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [gadgets]}
  - &webhook
    name: check.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    clientConfig: {service: {namespace: UNIQUE, name: nobody, path: /check}}
    objectSelector: *nothing
    rules: [*writes]
  - &access {resourceAttributes: {verb: get, group: apps, resource: deployments, name: web}}
  - &devices
    requests:
      - {name: gpu, exactly: {deviceClassName: UNIQUE}}
      - {name: link, firstAvailable: [{name: fast, deviceClassName: UNIQUE, count: 2}]}
    constraints: [{requests: [gpu], matchAttribute: example.com/model}]
    config: [{requests: [gpu], opaque: {driver: gpu.example.com, parameters: {mode: shared}}}]

namespaced:
  v1:
    bindings: {kind: Binding, target: {kind: Node, name: UNIQUE}}
    configmaps: {kind: ConfigMap, data: {mode: a}, binaryData: {logo: AAEC}}
    endpoints:
      kind: Endpoints
      subsets: [{addresses: [{ip: 192.0.2.1, hostname: one}], ports: [{name: http, port: 80}]}]
    events:
      kind: Event
      involvedObject: {apiVersion: v1, kind: Pod, name: web, namespace: NAMESPACE}
      reason: Tried
      message: It was tried.
      type: Normal
      count: 1
      source: {component: tester, host: here}
    limitranges:
      kind: LimitRange
      spec: {limits: [{type: Container, max: {cpu: "4"}, min: {cpu: 1m}, defaultRequest: {cpu: 50m}}]}
    persistentvolumeclaims:
      kind: PersistentVolumeClaim
      spec: {accessModes: [ReadWriteOnce], storageClassName: "", selector: *nothing, resources: {requests: {storage: 1Gi}}}
    pods: {kind: Pod, spec: *pod}
    podtemplates: {kind: PodTemplate, template: *template}
    replicationcontrollers: {kind: ReplicationController, spec: {replicas: 0, selector: *labels, template: *template}}
    resourcequotas: {kind: ResourceQuota, spec: {hard: {pods: "50", requests.cpu: "20"}, scopes: [Terminating]}}
    secrets: {kind: Secret, data: {user: YQ==}, stringData: {word: b}}
    serviceaccounts: {kind: ServiceAccount, imagePullSecrets: [{name: pull}], automountServiceAccountToken: false}
    services:
      kind: Service
      spec: {selector: {app: nobody}, sessionAffinity: ClientIP, ports: [{name: http, port: 80, targetPort: http}]}
  apps/v1:
    controllerrevisions: {kind: ControllerRevision, revision: 1, data: {spec: {mode: a}}}
    daemonsets: {kind: DaemonSet, spec: {selector: *selector, template: *template, minReadySeconds: 1}}
    deployments:
      kind: Deployment
      spec: {replicas: 0, paused: true, selector: *selector, template: *template, strategy: {rollingUpdate: {maxSurge: 1}}}
    replicasets: {kind: ReplicaSet, spec: {replicas: 0, selector: *selector, template: *template}}
    statefulsets:
      kind: StatefulSet
      spec:
        replicas: 0
        serviceName: sample
        selector: *selector
        template: *template
        volumeClaimTemplates:
          - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  authorization.k8s.io/v1:
    localsubjectaccessreviews:
      kind: LocalSubjectAccessReview
      spec: {user: UNIQUE, resourceAttributes: {verb: get, resource: pods, namespace: NAMESPACE}}
  autoscaling/v2:
    horizontalpodautoscalers:
      kind: HorizontalPodAutoscaler
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: nobody}
        maxReplicas: 3
        metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}]
        behavior: {scaleDown: {stabilizationWindowSeconds: 60}}
  batch/v1:
    cronjobs: {kind: CronJob, spec: {schedule: 0 3 * * *, timeZone: Etc/UTC, suspend: true, jobTemplate: {spec: *job}}}
    jobs: {kind: Job, spec: *job}
  coordination.k8s.io/v1:
    leases:
      kind: Lease
      spec: {holderIdentity: a, leaseDurationSeconds: 15, leaseTransitions: 1, renewTime: "2020-01-01T00:00:00.000000Z"}
  discovery.k8s.io/v1:
    endpointslices:
      kind: EndpointSlice
      addressType: IPv4
      endpoints: [{addresses: [192.0.2.1], hostname: one, conditions: {ready: true}}]
      ports: [{name: http, port: 80}]
  events.k8s.io/v1:
    events:
      kind: Event
      eventTime: "2020-01-01T00:00:00.000000Z"
      regarding: {apiVersion: v1, kind: Pod, name: web, namespace: NAMESPACE}
      action: Try
      reason: Tried
      note: It was tried.
      type: Normal
      reportingController: example.com/tester
      reportingInstance: tester-1
  networking.k8s.io/v1:
    ingresses:
      kind: Ingress
      spec:
        ingressClassName: UNIQUE
        tls: [{hosts: [shop.example.com], secretName: tls}]
        rules:
          - host: shop.example.com
            http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}
    networkpolicies:
      kind: NetworkPolicy
      spec:
        podSelector: *selector
        ingress: [{from: [{podSelector: *selector}], ports: [{port: 80, endPort: 90}]}]
        egress: [{to: [{ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.0/28]}}]}]
  policy/v1:
    poddisruptionbudgets: {kind: PodDisruptionBudget, spec: {minAvailable: 50%, selector: *nothing}}
  rbac.authorization.k8s.io/v1:
    rolebindings: {kind: RoleBinding, roleRef: {kind: Role, name: sample}, subjects: *subjects}
    roles: {kind: Role, rules: *rules}
  resource.k8s.io/v1:
    resourceclaims: {kind: ResourceClaim, spec: {devices: *devices}}
    resourceclaimtemplates: {kind: ResourceClaimTemplate, spec: {metadata: {labels: *labels}, spec: {devices: *devices}}}
  storage.k8s.io/v1:
    csistoragecapacities: {kind: CSIStorageCapacity, storageClassName: UNIQUE, capacity: 10Gi, nodeTopology: *nothing}

cluster:
  v1:
    namespaces: {kind: Namespace}
    nodes: {kind: Node, spec: {unschedulable: true, providerID: "test://sample", taints: [{key: sample, effect: NoSchedule}]}}
    persistentvolumes:
      kind: PersistentVolume
      spec:
        capacity: {storage: 1Gi}
        accessModes: [ReadWriteOnce]
        storageClassName: UNIQUE
        csi: {driver: UNIQUE.example.com, volumeHandle: one}
        nodeAffinity: {required: *nowhere}
  admissionregistration.k8s.io/v1:
    mutatingwebhookconfigurations: {kind: MutatingWebhookConfiguration, webhooks: [*webhook]}
    validatingadmissionpolicies:
      kind: ValidatingAdmissionPolicy
      spec:
        matchConstraints: {objectSelector: *nothing, resourceRules: [*writes]}
        variables: [{name: fine, expression: "true"}]
        validations: [{expression: variables.fine, message: It is not fine.}]
    validatingadmissionpolicybindings:
      kind: ValidatingAdmissionPolicyBinding
      spec: {policyName: UNIQUE, validationActions: [Audit], matchResources: {objectSelector: *nothing}}
    validatingwebhookconfigurations: {kind: ValidatingWebhookConfiguration, webhooks: [*webhook]}
  apiextensions.k8s.io/v1:
    customresourcedefinitions:
      kind: CustomResourceDefinition
      metadata: {name: widgets.UNIQUE.example.com}
      spec:
        group: UNIQUE.example.com
        scope: Namespaced
        names: {kind: Widget, plural: widgets}
        versions:
          - name: v1
            served: true
            storage: true
            subresources: {status: {}}
            additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .spec.size}]
            schema:
              openAPIV3Schema:
                type: object
                properties:
                  spec: {type: object, required: [size], properties: {size: {type: integer, minimum: 1, default: 1}}}
                  status: {type: object, x-kubernetes-preserve-unknown-fields: true}
  apiregistration.k8s.io/v1:
    apiservices:  # a local one: with a service that is down, no namespace could be deleted
      kind: APIService
      metadata: {name: v1.local.UNIQUE.example.com}
      spec: {group: local.UNIQUE.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 10}
  authentication.k8s.io/v1:
    selfsubjectreviews: {kind: SelfSubjectReview}
    tokenreviews: {kind: TokenReview, spec: {token: nonsense}}
  authorization.k8s.io/v1:
    selfsubjectaccessreviews: {kind: SelfSubjectAccessReview, spec: *access}
    selfsubjectrulesreviews: {kind: SelfSubjectRulesReview, spec: {namespace: NAMESPACE}}
    subjectaccessreviews: {kind: SubjectAccessReview, spec: {<<: *access, user: UNIQUE, groups: [staff]}}
  certificates.k8s.io/v1:
    certificatesigningrequests:
      kind: CertificateSigningRequest
      spec: {signerName: example.com/UNIQUE, usages: [digital signature, client auth], expirationSeconds: 3600, request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHUU1FUUNBUUF3RVRFUE1BMEdBMVVFQXd3R2MyRnRjR3hsTUNvd0JRWURLMlZ3QXlFQStCUHRuVHdNZ0pFcQpPWjVRaHJJNTk2R1c0UkZpd21xMjUyWm4yblkzWDZtZ0FEQUZCZ01yWlhBRFFRQVh4WnFrdDdidnRteHhqWlZBCnVJOURTdFNrakEyUUFXb1p3ZDFLRjNNaDlxZGcxOFlxZkdLL2VrejlDREN6MVd1UHU3Y0lqNEE4MFdaVzk5TFgKM3gwQQotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K}
  flowcontrol.apiserver.k8s.io/v1:
    flowschemas:
      kind: FlowSchema
      spec:
        priorityLevelConfiguration: {name: catch-all}
        distinguisherMethod: {type: ByUser}
        rules:
          - subjects: [{kind: User, user: {name: UNIQUE}}]
            resourceRules: [{verbs: [get], apiGroups: [UNIQUE.example.com], resources: [widgets], namespaces: ["*"]}]
            nonResourceRules: [{verbs: [get], nonResourceURLs: [/nothing/*]}]
    prioritylevelconfigurations:
      kind: PriorityLevelConfiguration
      spec: {type: Limited, limited: {nominalConcurrencyShares: 0, limitResponse: {type: Queue, queuing: {queues: 16}}}}
  networking.k8s.io/v1:
    ingressclasses:
      kind: IngressClass
      spec: {controller: example.com/UNIQUE, parameters: {apiGroup: example.com, kind: Settings, name: one}}
    ipaddresses:
      kind: IPAddress
      metadata: {name: ADDRESS}
      spec: {parentRef: {group: example.com, resource: widgets, name: one}}
    servicecidrs: {kind: ServiceCIDR, spec: {cidrs: ["2001:db8:1::/112"]}}  # no Service here has an IPv6 address
  node.k8s.io/v1:
    runtimeclasses:
      kind: RuntimeClass
      handler: sandbox
      overhead: {podFixed: {cpu: 100m}}
      scheduling: {nodeSelector: {disk: UNIQUE}, tolerations: [{key: sandbox, operator: Exists}]}
  rbac.authorization.k8s.io/v1:
    clusterrolebindings: {kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: UNIQUE}, subjects: *subjects}
    clusterroles: {kind: ClusterRole, rules: *rules}
  resource.k8s.io/v1:
    deviceclasses:
      kind: DeviceClass
      spec:
        selectors: [{cel: {expression: device.driver == "gpu.example.com"}}]
        config: [{opaque: {driver: gpu.example.com, parameters: {mode: shared}}}]
    resourceslices:
      kind: ResourceSlice
      spec:
        driver: UNIQUE.example.com
        pool: {name: pool, generation: 1, resourceSliceCount: 1}
        nodeSelector: *nowhere
        devices: [{name: gpu-0, attributes: {model: {string: big}, cores: {int: 8}}, capacity: {memory: {value: 8Gi}}}]
  scheduling.k8s.io/v1:
    priorityclasses: {kind: PriorityClass, value: 10, description: A little above the rest.}
  storage.k8s.io/v1:
    csidrivers: {kind: CSIDriver, spec: {attachRequired: false, tokenRequests: [{audience: vault}]}}
    csinodes:
      kind: CSINode
      spec: {drivers: [{name: UNIQUE.example.com, nodeID: one, topologyKeys: [zone], allocatable: {count: 4}}]}
    storageclasses: {kind: StorageClass, provisioner: example.com/UNIQUE, parameters: {tier: a}, allowVolumeExpansion: true}
    volumeattachments:
      kind: VolumeAttachment
      spec: {attacher: UNIQUE.example.com, nodeName: UNIQUE, source: {persistentVolumeName: nothing}}
    volumeattributesclasses: {kind: VolumeAttributesClass, driverName: UNIQUE.example.com, parameters: {tier: a}}
