#!/bin/sh
# Rolls the shop out to the image $1, and back again if that fails.
set -eu
kubectl set image deployment/shop shop="$1"
if ! kubectl rollout status deployment/shop; then
    kubectl rollout undo deployment/shop
    kubectl rollout status deployment/shop
    exit 1
fi
