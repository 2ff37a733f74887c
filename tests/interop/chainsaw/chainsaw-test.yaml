apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: rollout}
spec:
  steps:
  - try:
    - script: {content: "kubectl create deployment web --image=shop:1 --replicas=2 -n $NAMESPACE"}
    - assert:
        resource:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web}
          status: {readyReplicas: 2}
    - delete:
        ref: {apiVersion: apps/v1, kind: Deployment, name: web}
    - error:
        resource: {apiVersion: v1, kind: Pod}
