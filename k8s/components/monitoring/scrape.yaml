# The shop's pods get job="curfew", and service="orders" or "payments".
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: curfew
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: curfew}
  jobLabel: app.kubernetes.io/name
  podMetricsEndpoints:
    - port: management
      path: /q/metrics
      interval: 15s
      relabelings:
        - sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]
          targetLabel: service
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: prometheus-to-both
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: curfew}
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: management}]
