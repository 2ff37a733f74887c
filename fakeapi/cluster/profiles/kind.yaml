# What a cluster with the profile `kind` has besides its nodes and the pods of its control plane.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "kubeadm:cluster-admins"}
roleRef: {kind: ClusterRole, name: cluster-admin}
subjects: [{kind: Group, name: "kubeadm:cluster-admins"}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: standard
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
provisioner: rancher.io/local-path
volumeBindingMode: WaitForFirstConsumer
---
# The pods of the control plane come before the controller that would make this.
apiVersion: v1
kind: ServiceAccount
metadata: {name: default, namespace: kube-system}
---
apiVersion: v1
kind: Service
metadata:
  name: kube-dns
  namespace: kube-system
  labels: {k8s-app: kube-dns, kubernetes.io/cluster-service: "true", kubernetes.io/name: CoreDNS}
spec:
  clusterIP: 10.96.0.10
  selector: {k8s-app: kube-dns}
  ports:
  - {name: dns, port: 53, protocol: UDP}
  - {name: dns-tcp, port: 53}
  - {name: metrics, port: 9153}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: coredns, namespace: kube-system, labels: {k8s-app: kube-dns}}
spec:
  replicas: 2
  selector: {matchLabels: {k8s-app: kube-dns}}
  template:
    metadata: {labels: {k8s-app: kube-dns}}
    spec:
      priorityClassName: system-cluster-critical
      tolerations: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]
      containers: [{name: coredns, image: "registry.k8s.io/coredns/coredns:v1.12.1"}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: kube-proxy, namespace: kube-system, labels: {k8s-app: kube-proxy}}
spec:
  selector: {matchLabels: {k8s-app: kube-proxy}}
  template:
    metadata: {labels: {k8s-app: kube-proxy}}
    spec:
      hostNetwork: true
      priorityClassName: system-node-critical
      tolerations: [{operator: Exists}]
      containers: [{name: kube-proxy, image: "registry.k8s.io/kube-proxy:v1.34.3"}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: kindnet, namespace: kube-system, labels: {app: kindnet, k8s-app: kindnet, tier: node}}
spec:
  selector: {matchLabels: {app: kindnet}}
  template:
    metadata: {labels: {app: kindnet, k8s-app: kindnet, tier: node}}
    spec:
      hostNetwork: true
      priorityClassName: system-node-critical
      tolerations: [{operator: Exists}]
      containers: [{name: kindnet-cni, image: docker.io/kindest/kindnetd}]
---
# What the images that tests lean on do when a pod gives them no command. Any newer PodBehavior wins over these.
apiVersion: fakeapi.test/v1
kind: PodBehavior
metadata: {name: image-pause}
spec:
  match: {repository: "*/pause", command: ""}
  outcome: Running
  keepProbes: true
---
apiVersion: fakeapi.test/v1
kind: PodBehavior
metadata: {name: image-busybox}
spec:
  match: {repository: "*/library/busybox"}
  defaultCommand: [sh]
---
apiVersion: fakeapi.test/v1
kind: PodBehavior
metadata: {name: image-alpine}
spec:
  match: {repository: "*/library/alpine"}
  defaultCommand: [/bin/sh]
---
# A pod may bring a configuration in which other paths answer, so no probe is judged by this port.
apiVersion: fakeapi.test/v1
kind: PodBehavior
metadata: {name: image-nginx}
spec:
  match: {repository: "*/library/nginx", command: ""}
  outcome: Running
  keepProbes: true
  ports: [{containerPort: 80, directory: /usr/share/nginx/html}]
  files:
    /usr/share/nginx/html/index.html: |
      <!DOCTYPE html>
      <html>
      <head><title>Welcome to nginx!</title></head>
      <body><h1>Welcome to nginx!</h1></body>
      </html>
