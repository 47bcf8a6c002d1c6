# What only the shop needs, beside alerts.yaml.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: shop
spec:
  groups:
    - name: shop
      rules:
        # CurfewDown knows only of a service that has been there.
        - alert: ShopServiceMissing
          expr: absent(up{job="curfew", service="orders"}) or absent(up{job="curfew", service="payments"})
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: Prometheus finds no pod of {{ $labels.service }}.

        - alert: CurfewOrdersStuck
          expr: max by (namespace) (curfew_orders_oldest_pending_seconds) > 300
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: An order has been pending for {{ $value | humanizeDuration }}.
