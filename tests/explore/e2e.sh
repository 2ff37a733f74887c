#!/bin/sh
# The test that the operators with planted faults are explored with.
set -eu
shows() { kubectl wait widget/"$1" --for=jsonpath='{.status.color}'="$2" --timeout=60s; }
make() { echo "{apiVersion: example.com/v1, kind: Widget, metadata: {name: $1}, spec: {color: red}}" | sed 's/^/ /; 1i ---' | kubectl create --validate=false -f -; }

make kept
shows kept red
kubectl patch widget/kept --type=merge --patch '{"spec": {"color": "blue"}}'
shows kept blue
make gone
shows gone red
kubectl delete widget/gone --timeout=60s
