# For sidecar mode. The restricted pod standard needs Istio's CNI plugin, in place of its privileged init container.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - mesh.yaml
patches:
  - target: {kind: Deployment}
    path: sidecar.yaml
