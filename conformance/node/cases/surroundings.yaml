# What a container sees: its environment, its user and its files.
environment:
  main:
    script: 'echo "$MODE $WHO $POD $(GREETING)"'
    env:
    - {name: MODE, valueFrom: {configMapKeyRef: {name: settings, key: MODE}}}
    - {name: WHO, valueFrom: {secretKeyRef: {name: login, key: user}}}
    - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
    - {name: GREETING, value: hello-$(WHO)}
references:
  main:
    command: [echo, $(A), $(B), $$(A), $(NOPE), $$]
    env: [{name: B, value: $(A)!}, {name: A, value: a}]
env-from:
  main:
    script: 'echo $MODE $DB_user'
    envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: login}, prefix: DB_}, {secretRef: {name: absent, optional: true}}]
    env: [{name: MODE, value: wins}]
optional-key:
  main: {script: 'echo ${A-unset}', env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: nope, optional: true}}}]}
downward-environment:
  main:
    script: 'echo $NS $NODE $SA $TIER $IP $UID_ $CPU $MEMORY $LIMIT'
    resources: {requests: {cpu: 10m, memory: 32Mi}, limits: {memory: 64Mi}}
    env:
    - {name: NS, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
    - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
    - {name: SA, valueFrom: {fieldRef: {fieldPath: spec.serviceAccountName}}}
    - {name: TIER, valueFrom: {fieldRef: {fieldPath: "metadata.labels['tier']"}}}
    - {name: IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
    - {name: UID_, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}
    - {name: CPU, valueFrom: {resourceFieldRef: {resource: requests.cpu}}}
    - {name: MEMORY, valueFrom: {resourceFieldRef: {resource: requests.memory, divisor: 1Mi}}}
    - {name: LIMIT, valueFrom: {resourceFieldRef: {resource: limits.memory}}}
service-links:
  services: {my-db: {clusterIP: 10.96.0.77, ports: [{name: sql, port: 5432}, {name: a-b, port: 53, protocol: UDP}]}}
  main: {script: "env | grep -e ^MY_DB -e ^KUBERNETES | sort"}
service-links-off:
  services: {db: {ports: [{port: 5432}]}}
  main: {script: "env | grep -c ^DB_; echo $KUBERNETES_SERVICE_PORT"}
  pod: {enableServiceLinks: false}
user: {main: {script: "id -u; id -g; id -G; echo $HOME"}, pod: {securityContext: {runAsUser: 1000, runAsGroup: 2000, fsGroup: 3000}}}
root-user: {main: {script: "whoami; id -u; pwd; echo $HOME"}}
working-folder: {main: {script: "pwd; echo a > f; cat /tmp/f", workingDir: /tmp}}
host-name: {main: {script: "hostname; echo $HOSTNAME; cat /etc/hostname"}, pod: {hostname: db-0, subdomain: db}}
hosts-file: {main: {command: [cat, /etc/hosts]}, pod: {subdomain: db, hostAliases: [{ip: 192.0.2.1, hostnames: [a, b]}]}}
mounted-file:
  main: {command: [cat, /etc/app/app.conf], volumeMounts: &app [{name: v, mountPath: /etc/app}]}
  pod: &settings {volumes: [{name: v, configMap: {name: settings}}]}
misspelt-file: {main: {command: [cat, /etc/app/ap.conf], volumeMounts: *app}, pod: *settings}
listed-files: {main: {script: 'ls /etc/app; for f in /etc/app/*; do wc -c $f; done', volumeMounts: *app}, pod: *settings}
config-is-read-only: {main: {script: 'echo x > /etc/app/new; touch /etc/app/other', volumeMounts: *app}, pod: *settings}
sourced-file: {main: {script: '. /etc/app/app.conf; echo $port $workers', volumeMounts: *app}, pod: *settings}
items:
  main: {script: 'cat /etc/app/conf/main; stat -Lc %a /etc/app/conf/main; test -e /etc/app/MODE', volumeMounts: *app}
  pod: {volumes: [{name: v, configMap: {name: settings, items: [{key: app.conf, path: conf/main, mode: 256}]}}]}
secret-volume:
  main: {script: 'cat /etc/app/user; echo', volumeMounts: *app}
  pod: {volumes: [{name: v, secret: {secretName: login}}]}
optional-volume:
  main: {script: 'ls /etc/app | wc -l', volumeMounts: *app}
  pod: {volumes: [{name: v, secret: {secretName: absent, optional: true}}]}
projected:
  main: {script: 'cd /etc/app; ls; cat labels; echo; cat user; echo', volumeMounts: *app}
  pod:
    volumes:
    - name: v
      projected:
        sources:
        - {secret: {name: login}}
        - {configMap: {name: settings}}
        - {downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}
sub-path: {main: {command: [cat, /etc/my.conf], volumeMounts: [{name: v, mountPath: /etc/my.conf, subPath: app.conf}]}, pod: *settings}
misspelt-sub-path: {main: {command: [cat, /my.conf], volumeMounts: [{name: v, mountPath: /my.conf, subPath: ap.conf}]}, pod: *settings}
service-account: {main: {script: 'cd /var/run/secrets/kubernetes.io/serviceaccount; ls; cat namespace; echo; cut -c1-3 token'}}
mounted-script:
  configMaps: &scripts {scripts: {run.sh: "#!/bin/sh\necho $0 got $1\nexit 5\n"}}
  main: {command: [/etc/app/run.sh, x], volumeMounts: *app}
  pod: {volumes: [{name: v, configMap: {name: scripts, defaultMode: 493}}]}
script-not-executable:
  configMaps: *scripts
  main: {command: [/etc/app/run.sh], volumeMounts: *app}
  pod: &plain-scripts {volumes: [{name: v, configMap: {name: scripts}}]}
script-missing: {configMaps: *scripts, main: {command: [/etc/app/ran.sh], volumeMounts: *app}, pod: *plain-scripts}
script-through-sh: {configMaps: *scripts, main: {command: [sh, /etc/app/run.sh, y], volumeMounts: *app}, pod: *plain-scripts}
script-denied-in-sh: {configMaps: *scripts, main: {script: "/etc/app/run.sh; /etc/app/nope", volumeMounts: *app}, pod: *plain-scripts}
init-hands-over:
  main: {command: [cat, /box/note], volumeMounts: &box [{name: v, mountPath: /box}]}
  inits: [{script: "echo ready > /out/note", volumeMounts: [{name: v, mountPath: /out}]}]
  pod: &empty {volumes: [{name: v, emptyDir: {}}]}
containers-share:
  main: {script: "until [ -s /box/go ]; do sleep 1; done; cat /box/go", volumeMounts: *box}
  others: [{script: "sleep 3; echo now > /box/go", volumeMounts: *box}]
  pod: *empty
roots-are-apart: {main: {command: [cat, /tmp/mine]}, inits: [{command: [touch, /tmp/mine]}]}
restart-keeps-volumes:
  main: {script: "[ -f /tmp/ran ] && exit 7; touch /tmp/ran; [ -f /box/ran ] && echo again && sleep 3600; touch /box/ran; exit 1", volumeMounts: *box}
  pod: {<<: *empty, restartPolicy: OnFailure}
  until: logged again
sub-path-expression:
  inits:
  - script: "echo mine > /out/f"
    env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
    volumeMounts: [{name: v, mountPath: /out, subPathExpr: logs/$(POD)}]
  main: {command: [cat, /box/logs/p/f], volumeMounts: *box}
  pod: *empty
read-only-mount: {main: {script: "mkdir /box/d", volumeMounts: [{name: v, mountPath: /box, readOnly: true}]}, pod: *empty}
read-only-root:
  main: {script: "touch /box/fine && echo x > /tmp/f", securityContext: {readOnlyRootFilesystem: true}, volumeMounts: *box}
  pod: *empty
volume-follows-its-object:
  main:
    script: 'until grep -q green /etc/app/MODE; do sleep 1; done; echo $MODE $(cat /etc/app/MODE /mode)'
    envFrom: [{configMapRef: {name: settings}}]
    volumeMounts: [{name: v, mountPath: /etc/app}, {name: v, mountPath: /mode, subPath: MODE}]
  pod: *settings
  steps: [{wait: ready}, {settings: {MODE: green}, until: finished}]
labels-follow-the-pod:
  main: {script: 'until grep new /etc/app/labels; do sleep 1; done', volumeMounts: *app}
  pod: {volumes: [{name: v, downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}]}
  steps: [{wait: ready}, {patch: {metadata: {labels: {new: "yes"}}}, until: finished}]
commands:
  main: {command: [sleep, "3600"], envFrom: [{secretRef: {name: login}, prefix: DB_}]}
  steps:
  - {until: ready}
  - {exec: [echo, a, b]}
  - {exec: [sh, -c, 'printf "%s" "$DB_user"; exit 4']}
  - {exec: [cat], stdin: "piped\n"}
  - {exec: [hostname]}
  - {exec: [sh, -c, "cat > /tmp/f"], stdin: "kept\n"}
  - {exec: [cat, /tmp/f]}
  - {exec: [cat, /var/run/secrets/kubernetes.io/serviceaccount/namespace]}
exec-reads-a-script:
  main: {command: [sleep, "3600"]}
  steps: [{wait: ready}, {exec: [sh], stdin: "for a in 1 2\ndo echo $a\ndone\nls /tmp/nope\nexit 3\n"}]
exec-releases-the-container:
  main: {script: "while [ ! -f /tmp/go ]; do sleep 1; done; sleep 2; cat /tmp/go"}
  steps: [{wait: ready}, {exec: [sh, -c, "echo bye > /tmp/go"], until: finished}]
tail-follows:
  main: {script: "touch /tmp/log; exec tail -f /tmp/log"}
  steps: [{wait: ready}, {exec: [sh, -c, "echo news >> /tmp/log"], until: logged news}]
attach-leaves-stdin-open:
  main: {script: "cat > /tmp/f", stdin: true}
  steps: [{wait: ready}, {attach: "a\n", until: ready}, {exec: [cat, /tmp/f]}]
