apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{name: migrate, image: "migrate:{{ .Values.schema | default 1 }}"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: warm-cache}
spec:
  template:
    spec:
      restartPolicy: OnFailure
      containers: [{name: warm, image: "warm:1"}]
