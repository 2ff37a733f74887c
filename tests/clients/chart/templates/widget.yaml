apiVersion: example.com/v1
kind: Widget
metadata: {name: banner}
spec: {color: {{ .Values.color | default "red" }}}
