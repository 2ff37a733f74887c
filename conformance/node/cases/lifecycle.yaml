# Probes, hooks, and how containers stop.
liveness-fails:
  main: {command: &idle [sleep, "3600"], livenessProbe: {exec: {command: ["false"]}, periodSeconds: 3, failureThreshold: 1}}
  pod: {restartPolicy: Always}
  until: crashing
liveness-fails-never: {main: {command: *idle, livenessProbe: {exec: {command: [cat, /tmp/healthy]}, periodSeconds: 2}}}
liveness-fails-beside-another:
  main: {command: *idle, livenessProbe: {exec: {command: ["false"]}, periodSeconds: 2, failureThreshold: 1, timeoutSeconds: 20}, lifecycle: {preStop: {exec: {command: [touch, /box/f]}}}, volumeMounts: [{name: v, mountPath: /box}]}
  others: [{script: "until [ -f /box/f ]; do sleep 1; done; sleep 8", volumeMounts: [{name: v, mountPath: /box}]}]
  pod: {volumes: [{name: v, emptyDir: {}}], terminationGracePeriodSeconds: 4}
liveness-passes: {main: {command: *idle, livenessProbe: {exec: {command: ["true"]}, periodSeconds: 2, timeoutSeconds: 20}}, until: ready}
liveness-waits-its-delay:
  main:
    script: "sleep 2; touch /tmp/up; sleep 14"
    livenessProbe: {exec: {command: [test, -f, /tmp/up]}, initialDelaySeconds: 8, periodSeconds: 300, failureThreshold: 1}
liveness-kill-is-trapped:
  main:
    script: "trap 'echo leaving; exit 3' TERM; sleep 3600 & wait"
    livenessProbe: {exec: {command: ["false"]}, periodSeconds: 3, failureThreshold: 1, timeoutSeconds: 20, terminationGracePeriodSeconds: 30}
liveness-after-exec:
  main: {command: *idle, livenessProbe: {exec: {command: [test, "!", -e, /tmp/sick]}, periodSeconds: 2, timeoutSeconds: 20}}
  pod: {restartPolicy: Always}
  steps: [{wait: ready}, {exec: [touch, /tmp/sick], until: restarted}]
readiness-fails: {main: {command: *idle, readinessProbe: {exec: {command: [/bin/false]}, periodSeconds: 2, timeoutSeconds: 20}}, until: unready}
readiness-says-why:
  main: {command: *idle, readinessProbe: {exec: {command: [sh, -c, "echo not yet; exit 1"]}, periodSeconds: 2, timeoutSeconds: 20}}
  until: unready
readiness-by-file:
  main: {script: "sleep 8; touch /tmp/up; sleep 3600", readinessProbe: &up {exec: {command: [test, -f, /tmp/up]}, periodSeconds: 2, timeoutSeconds: 20}}
  until: ready
readiness-comes-and-goes:
  main: {command: *idle, readinessProbe: *up}
  steps: [{wait: unready}, {exec: [touch, /tmp/up], until: ready}, {exec: [rm, /tmp/up], until: unready}]
readiness-times-out: {main: {command: *idle, readinessProbe: {exec: {command: [sleep, "30"]}, periodSeconds: 5}}, until: unready}
readiness-sees-the-environment:
  main: {command: *idle, env: [{name: A, value: b}], readinessProbe: {exec: {command: [sh, -c, '[ $A = $(A) ]']}, periodSeconds: 2, timeoutSeconds: 20}}
  until: ready
startup-fails: {main: {command: *idle, startupProbe: {exec: {command: ["false"]}, periodSeconds: 3, failureThreshold: 100, timeoutSeconds: 20}}, until: unready}
startup-gives-up: {main: {command: *idle, startupProbe: {exec: {command: ["false"]}, periodSeconds: 3, failureThreshold: 2, timeoutSeconds: 20}}}
startup-shields-liveness:
  main: {script: "sleep 8; touch /tmp/up; sleep 3600", startupProbe: {<<: *up, failureThreshold: 50}, livenessProbe: {<<: *up, failureThreshold: 1}}
  until: ready
post-start-writes:
  main: {script: "until [ -s /tmp/f ]; do sleep 1; done; sleep 3; cat /tmp/f", lifecycle: {postStart: {exec: {command: [sh, -c, "echo hooked > /tmp/f"]}}}}
post-start-fails: {main: {command: *idle, lifecycle: {postStart: {exec: {command: ["false"]}}}}}
post-start-sleeps: {main: {command: *idle, lifecycle: {postStart: {sleep: {seconds: 1}}}}, until: ready}
delete-ignored-signal: {main: {command: *idle}, steps: &delete [{wait: ready}, {delete: true, until: finished}]}
delete-trapped:
  main: {script: "trap 'echo bye > /dev/termination-log; exit 0' TERM; while true; do sleep 1; done"}
  pod: &patient {terminationGracePeriodSeconds: 30}
  steps: *delete
delete-too-slow: {main: {script: "trap 'sleep 60; exit 0' TERM; sleep 3600 & wait"}, pod: {terminationGracePeriodSeconds: 3}, steps: *delete}
pre-stop-comes-first:
  main:
    script: "trap 'cat /tmp/f > /dev/termination-log; exit 2' TERM; sleep 3600 & wait"
    lifecycle: {preStop: {exec: {command: [sh, -c, "sleep 2; echo drained > /tmp/f"]}}}
  pod: *patient
  steps: *delete
pre-stop-fails: {main: {command: *idle, lifecycle: {preStop: {exec: {command: ["false"]}}}}, pod: {terminationGracePeriodSeconds: 4}, steps: *delete}
pre-stop-outlasts-the-grace: {main: {command: *idle, lifecycle: {preStop: {exec: {command: *idle}}}}, pod: {terminationGracePeriodSeconds: 3}, steps: *delete}
sidecar-ends-with-the-pod:
  main: {script: "sleep 2; echo work"}
  inits: [{script: "trap 'echo closing; exit 0' TERM; sleep 3600 & wait", restartPolicy: Always}]
  pod: *patient
sidecar-is-killed: {main: {script: "sleep 2"}, inits: [{command: *idle, restartPolicy: Always}]}
sidecar-stops-last:
  main: {script: "trap 'sleep 2; echo main > /box/f; exit 0' TERM; sleep 3600 & wait", volumeMounts: &box [{name: v, mountPath: /box}]}
  inits: [{script: "trap 'cat /box/f > /dev/termination-log; exit' TERM; sleep 3600 & wait", restartPolicy: Always, volumeMounts: *box}]
  pod: {<<: *patient, volumes: [{name: v, emptyDir: {}}]}
  steps: *delete
sidecar-startup-holds-main:
  main: {command: [cat, /box/f], volumeMounts: *box}
  inits:
  - script: "sleep 8; echo up > /box/f; sleep 3600"
    restartPolicy: Always
    volumeMounts: *box
    startupProbe: {exec: {command: [test, -s, /box/f]}, periodSeconds: 2, failureThreshold: 50, timeoutSeconds: 20}
  pod: {volumes: [{name: v, emptyDir: {}}]}
deadline: {main: {script: "trap 'exit 4' TERM; sleep 3600 & wait"}, pod: {<<: *patient, activeDeadlineSeconds: 20}}
new-image:
  main: {command: *idle}
  pod: {restartPolicy: Always}
  steps: [{wait: ready}, {patch: {spec: {containers: [{name: main, image: "busybox:2"}]}}, until: restarted}]
signal-from-exec:
  main: {script: "trap 'echo reloaded' HUP; while true; do sleep 1; done"}
  steps: [{wait: ready}, {exec: [kill, -HUP, "1"], until: logged reloaded}]
