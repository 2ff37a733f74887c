# What the kubelet refuses to start.
image-without-tag: {main: {image: "shop:"}, until: held}
image-unexpanded: {main: {image: "${REGISTRY}/shop:1"}, until: held}
image-in-capitals: {main: {image: "Shop:1"}, until: held}
image-with-a-scheme: {main: {image: "https://example.com/shop:1"}, until: held}
image-with-two-tags: {main: {image: "shop:1:2"}, until: held}
image-with-a-short-digest: {main: {image: "shop@sha256:abc"}, until: held}
image-without-registry: {main: {image: "/shop:1"}, until: held}
image-with-a-plus: {main: {image: "shop:1.0+build"}, until: held}
init-image-malformed: {main: {command: &idle [sleep, "3600"]}, inits: [{image: "shop:<no value>"}], until: held}
root-under-non-root: {main: {command: *idle, securityContext: {runAsUser: 0}}, pod: {securityContext: {runAsNonRoot: true}}, until: held}
container-allows-root: {main: {command: [id, -u], securityContext: {runAsNonRoot: false}}, pod: {securityContext: {runAsNonRoot: true, runAsUser: 0}}}
missing-config-map: {main: {command: *idle, envFrom: [{configMapRef: {name: absent}}]}, until: held}
missing-key: {main: {command: *idle, env: [{name: A, valueFrom: {secretKeyRef: {name: login, key: nope}}}]}, until: held}
sub-path-without-value:
  main: {command: *idle, volumeMounts: &expression [{name: v, mountPath: /box, subPathExpr: $(PART)}]}
  pod: &empty {volumes: [{name: v, emptyDir: {}}]}
  until: held
sub-path-absolute: {main: {command: *idle, env: [{name: PART, value: /a}], volumeMounts: *expression}, pod: *empty, until: held}
sub-path-leads-out: {main: {command: *idle, env: [{name: PART, value: ../a}], volumeMounts: *expression}, pod: *empty, until: held}
unused-volume: {main: {command: *idle}, pod: &absent {volumes: [{name: v, secret: {secretName: absent}}]}, until: ready}
missing-volume: {main: {command: *idle, volumeMounts: &box [{name: v, mountPath: /box}]}, pod: *absent, until: event FailedMount}
missing-item:
  main: {command: *idle, volumeMounts: *box}
  pod: {volumes: [{name: v, configMap: {name: settings, items: [{key: nope, path: a}]}}]}
  until: event FailedMount
node-too-small: {main: {command: *idle, resources: {requests: {cpu: "50000"}}}, pod: {nodeName: node-1}}
node-lacks-memory: {main: {command: *idle, resources: {requests: {memory: 900Ti}}}, pod: {nodeName: node-1}}
node-lacks-a-device: {main: {command: *idle, resources: {limits: {example.com/gpu: "1"}}}, pod: {nodeName: node-1}, until: ready}
node-not-selected: {main: {command: *idle}, pod: {nodeName: node-1, nodeSelector: {disk: ssd}}}
node-of-another-system: {main: {command: *idle}, pod: {nodeName: node-1, os: {name: windows}}}
host-port-taken:
  neighbour: {main: &listening {command: *idle, ports: [{containerPort: 80, hostPort: 18080}]}}
  main: *listening
  pod: {nodeName: node-1}
resize-infeasible:
  main: {command: *idle, resources: {requests: {cpu: 10m}}}
  steps: [{wait: ready}, {resize: {requests: {cpu: "50000"}}, until: condition PodResizePending}]
