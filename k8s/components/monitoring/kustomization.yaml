# For the Prometheus Operator, and a Grafana whose sidecar loads ConfigMaps labelled grafana_dashboard.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - scrape.yaml
  - alerts.yaml
  - shop-alerts.yaml
configMapGenerator:
  - name: curfew-dashboard
    files: [curfew.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: {grafana_dashboard: "1"}
