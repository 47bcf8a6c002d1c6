# An overlay adds the namespace's name, the image and the ConfigMap `identity`. Secrets are made apart: see docs/shop.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - orders.yaml
  - payments.yaml
  - network-policies.yaml
# A generated name carries a hash of the content, so a changed setting rolls the pods.
configMapGenerator:
  - name: settings
    envs: [settings.env]
  # But this one keeps its name, so the kubelet changes the file in the running pods.
  - name: live
    files: [live.properties]
    options: {disableNameSuffixHash: true}
