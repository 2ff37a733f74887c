# Valid objects for the mutations to start from, beside those that a cluster and its controllers make.
- {apiVersion: v1, kind: ConfigMap, data: {a: b}, binaryData: {b: YQ==}}
- {apiVersion: v1, kind: Secret, data: {a: YQ==}}
- apiVersion: v1
  kind: Pod
  spec: &pod
    containers:
      - name: a
        image: a
        ports: [{name: a, containerPort: 80}]
        env: [{name: a, valueFrom: {configMapKeyRef: {name: a, key: a}}}]
        resources: {requests: {cpu: 1m}, limits: {memory: 1Mi}}
        readinessProbe: {httpGet: {port: a}}
        volumeMounts: [{name: a, mountPath: /a}]
    volumes: [{name: a, secret: {secretName: a}}]
- {apiVersion: v1, kind: PodTemplate, template: &template {metadata: {labels: {a: a}}, spec: *pod}}
- {apiVersion: v1, kind: ReplicationController, spec: {template: *template}}
- {apiVersion: v1, kind: Service, spec: {type: LoadBalancer, selector: {a: a}, ports: [{port: 80, targetPort: a}]}}
- {apiVersion: v1, kind: LimitRange, spec: {limits: [{type: Container, max: {cpu: "2"}, default: {cpu: 2m}}]}}
- {apiVersion: v1, kind: ResourceQuota, spec: {hard: {pods: "60"}}}
- {apiVersion: v1, kind: PersistentVolume, spec: {capacity: &size {storage: 1Gi}, accessModes: &modes [ReadWriteOnce], hostPath: {path: /a}}}
- {apiVersion: v1, kind: PersistentVolumeClaim, spec: &claim {accessModes: *modes, resources: {requests: *size}}}
- {apiVersion: apps/v1, kind: Deployment, spec: &workload {selector: &selector {matchLabels: {a: a}}, template: *template}}
- {apiVersion: apps/v1, kind: DaemonSet, spec: *workload}
- {apiVersion: apps/v1, kind: StatefulSet, spec: {<<: *workload, volumeClaimTemplates: [{metadata: {name: b}, spec: *claim}]}}
- {apiVersion: apps/v1, kind: ControllerRevision, revision: 1, data: {a: a}}
- {apiVersion: batch/v1, kind: Job, spec: &job {template: {spec: {<<: *pod, restartPolicy: Never}}}}
- {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "@hourly", jobTemplate: {spec: *job}}}
- {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {selector: *selector, minAvailable: 1}}
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}
- {apiVersion: coordination.k8s.io/v1, kind: Lease, spec: {holderIdentity: a}}
- {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {ingress: [{ports: [{port: 80}], from: [{podSelector: {}}]}]}}
- apiVersion: networking.k8s.io/v1
  kind: Ingress
  spec: {rules: [{host: a.test, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: a, port: {number: 80}}}}]}}]}
- {apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: a.test/a}}
- {apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: a}
- {apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {}}
- {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, spec: {attacher: a, nodeName: a, source: {persistentVolumeName: a}}}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}
- {apiVersion: fakeapi.test/v1, kind: PodBehavior, spec: {match: {image: a}, outcome: Running}}
- {apiVersion: image.openshift.io/v1, kind: ImageStream, spec: {tags: [{name: a, from: {kind: DockerImage, name: "a.test/a:1"}}]}}
- {apiVersion: route.openshift.io/v1, kind: Route, spec: {to: {kind: Service, name: a}, tls: {termination: edge}}}
- apiVersion: apps.openshift.io/v1
  kind: DeploymentConfig
  spec:
    replicas: 1
    template: *template
    strategy: {rollingParams: {pre: {failurePolicy: Abort, execNewPod: {containerName: a, command: ["true"]}}}}
    triggers:
      - type: ConfigChange
      - {type: ImageChange, imageChangeParams: {automatic: true, containerNames: [a], from: &tag {kind: ImageStreamTag, name: "a:a"}}}
- apiVersion: build.openshift.io/v1
  kind: BuildConfig
  spec:
    source: {git: {uri: "https://a.test/a"}}
    strategy: {sourceStrategy: {from: *tag}}
    output: {to: {kind: ImageStreamTag, name: "a:b"}}
    triggers: [{type: ConfigChange}, {type: ImageChange, imageChange: {}}]
- apiVersion: template.openshift.io/v1
  kind: Template
  parameters: [{name: A, generate: expression, from: "[a-z]{3}"}]
  objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: "${A}"}}]
- {apiVersion: fakeapi.test/v1, kind: Fault, spec: {match: {user: nobody, userAgent: nobody}, status: 500}}
