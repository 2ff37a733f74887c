# The smallest valid object of many kinds, in states where counts are zero and lists are empty.
apiVersion: fakeapi.test/v1
kind: PodBehavior
metadata: {name: crashes}
spec: {match: {image: crash}, outcome: CrashLoopBackOff}
---
apiVersion: fakeapi.test/v1
kind: PodBehavior
metadata: {name: missing}
spec: {match: {image: missing}, outcome: ImagePullBackOff}
---
apiVersion: v1
kind: List
items:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec: &workload
      selector: {matchLabels: {app: web}}
      template: &template
        metadata: {labels: {app: web}}
        spec:
          initContainers: [{name: init, image: shop}]
          containers: [{name: app, image: shop, resources: {requests: {cpu: 0.1}}}]
  - {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: none}, spec: {<<: *workload, replicas: 0}}
  - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: *workload}
  - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: none}, spec: {<<: *workload, replicas: 0}}
  - {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent}, spec: *workload}
  - {apiVersion: v1, kind: ReplicationController, metadata: {name: old}, spec: {template: *template}}
  - {apiVersion: v1, kind: PodTemplate, metadata: {name: web}, template: *template}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: once}
    spec: &job
      template: {spec: {restartPolicy: Never, containers: [{name: app, image: shop}]}}
  - {apiVersion: batch/v1, kind: CronJob, metadata: {name: often}, spec: {schedule: "* * * * *", jobTemplate: {spec: *job}}}
  - {apiVersion: v1, kind: Pod, metadata: {name: crashes}, spec: {containers: [{name: app, image: crash}]}}
  - {apiVersion: v1, kind: Pod, metadata: {name: missing}, spec: {containers: [{name: app, image: missing}]}}
  - {apiVersion: v1, kind: Pod, metadata: {name: pending}, spec: {nodeSelector: {a: b}, containers: [{name: app, image: shop}]}}
  - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, selector: {app: web}, ports: [{port: 80}]}}
  - {apiVersion: v1, kind: Service, metadata: {name: nobody}, spec: {selector: {app: nobody}, ports: [{port: 80}]}}
  - {apiVersion: v1, kind: Secret, metadata: {name: empty}}
  - {apiVersion: v1, kind: LimitRange, metadata: {name: cpu}, spec: {limits: [{type: Container, default: {cpu: 1}}]}}
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: pods}, spec: {hard: {pods: 100}}}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: web}
    spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: nobody}
    spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: nobody}}
  - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: nobody}, spec: {minAvailable: 1}}
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: web}
    spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
  - {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: mine}, spec: {controller: example.com/mine}}
  - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny}}
  - {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: leader}}
  - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandbox}, handler: sandbox}
  - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: example.com}}
  - {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: empty}}
  - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: empty}}
