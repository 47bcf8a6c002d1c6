#!/bin/sh
# Renders every overlay, alone and with every component, and has a throwaway API server on loopback validate it.
# Needs kustomize, kubectl, kube-apiserver, etcd and openssl. It never touches the cluster of your kubeconfig.
set -eu

port=${API_SERVER_PORT:-16443}
work=$(mktemp -d)
cp -R "$(dirname "$0")" "$work/k8s"
cd "$work"
trap 'kill -9 ${servers:-} 2>/dev/null; wait; rm -rf "$work"' EXIT

token=$(openssl rand -hex 16)
echo "$token,admin,admin,system:masters" >tokens.csv
openssl genrsa -out accounts.pem 2048
etcd --data-dir etcd --listen-peer-urls unix://peer:0 \
  --listen-client-urls unix://client:0 --advertise-client-urls unix://client:0 >etcd.log 2>&1 &
servers=$!
kube-apiserver --etcd-servers unix://client:0 --cert-dir certs --token-auth-file tokens.csv \
  --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "$port" --endpoint-reconciler-type none \
  --service-cluster-ip-range 10.0.0.0/24 --service-account-issuer validate \
  --service-account-key-file accounts.pem --service-account-signing-key-file accounts.pem >api.log 2>&1 &
servers="$servers $!"

export KUBECONFIG="$work/kubeconfig" KUBECACHEDIR="$work/cache"
cat >"$KUBECONFIG" <<CONFIG
current-context: validate
contexts: [{name: validate, context: {cluster: validate, user: admin}}]
clusters: [{name: validate, cluster: {server: "https://127.0.0.1:$port", certificate-authority: certs/apiserver.crt}}]
users: [{name: admin, user: {token: "$token"}}]
CONFIG
give_up=$(($(date +%s) + 180))
until kubectl get --raw /readyz >/dev/null 2>&1; do
  [ "$(date +%s)" -lt "$give_up" ] || { tail etcd.log api.log >&2; exit 1; }
  sleep 1
done

# Only so that the server knows these kinds. ManifestsTest checks their fields.
for custom in PodMonitor.monitoring.coreos.com PrometheusRule.monitoring.coreos.com \
  VirtualService.networking.istio.io PeerAuthentication.security.istio.io; do
  kind=${custom%%.*} group=${custom#*.}
  plural=$(echo "${kind}s" | tr '[:upper:]' '[:lower:]')
  cat <<CRD
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: $plural.$group}
spec:
  {group: $group, scope: Namespaced, names: {kind: $kind, plural: $plural}, versions: [{name: v1, served: true, storage: true,
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}
CRD
done | kubectl create -f -
kubectl wait --for condition=established crd --all

# A pod template that breaks the restricted standard draws a warning, which is an error here.
apply() {
  kustomize build "$1" >rendered.yaml
  kubectl apply --server-side --validate=strict --warnings-as-errors -f rendered.yaml
}
for overlay in k8s/overlays/*; do
  apply "$overlay"
  (cd "$overlay" && kustomize edit add component ../../components/*)
  apply "$overlay"
done
k8s/overlays/trial/trial.sh secrets
k8s/overlays/trial/trial.sh token admin admin >/dev/null
echo "Every overlay is valid."
