# `spec` is an ordinary Prometheus rule file. Each alert has an entry in docs/runbook.md and a case in alerts-test.yaml.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: curfew
spec:
  groups:
    - name: curfew
      rules:
        # Shares are taken of this. It leaves out what callers ended themselves, so a flood of tiny budgets hides nothing.
        - record: operation:curfew_answers:rate5m
          expr: >
            sum by (namespace, service, operation) (
              rate(curfew_requests_seconds_count{status!~"499|504"}[5m])
              or rate(curfew_requests_seconds_count{kind="cut-short"}[5m]))

        - alert: CurfewDown
          expr: >
            max by (namespace, service) (up{job="curfew"}) == 0
            or absent(up{job="curfew", service="orders"}) or absent(up{job="curfew", service="payments"})
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: No pod of {{ $labels.service }} answers Prometheus.

        - alert: CurfewFailing
          expr: >
            sum by (namespace, service) (
              rate(curfew_requests_seconds_count{status=~"50[0-3]"}[5m])
              or rate(curfew_requests_seconds_count{kind="cut-short"}[5m]))
            / sum by (namespace, service) (operation:curfew_answers:rate5m) > 0.05
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.service }} fails {{ $value | humanizePercentage }} of its requests."

        # Every budget of up to 250 ms is taken to have run out, so what remains had a fair one.
        - alert: CurfewFairBudgetsExpiring
          expr: >
            (sum by (namespace, service, operation) (rate(curfew_expired_total{limited_by="caller", operation!="none"}[5m]))
              - sum by (namespace, service, operation) (rate(curfew_budget_seconds_bucket{le="0.25"}[5m])))
            / sum by (namespace, service, operation) (rate(curfew_budget_seconds_count[5m])) > 0.25
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.operation }} outlasts {{ $value | humanizePercentage }} of its callers' budgets, tiny ones aside."

        - alert: CurfewOrdersStuck
          expr: max by (namespace) (curfew_orders_oldest_pending_seconds) > 300
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: An order has been pending for {{ $value | humanizeDuration }}.

        - alert: CurfewKeysStuck
          expr: max by (namespace, service) (curfew_keys_oldest_unfinished_seconds) > 300
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: A key has been unfinished for {{ $value | humanizeDuration }}.

        - alert: CurfewOverloaded
          expr: >
            sum by (namespace, service, operation) (rate(curfew_refusals_total[5m]))
            / operation:curfew_answers:rate5m > 0.01
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.operation }} is refused as overloaded {{ $value | humanizePercentage }} of the time."

        - alert: CurfewLimitTooTight
          expr: >
            sum by (namespace, service, operation) (rate(curfew_requests_seconds_count{kind="cut-short"}[5m]))
            / operation:curfew_answers:rate5m > 0.01
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.operation }} runs into its limit {{ $value | humanizePercentage }} of the time."

        - alert: CurfewBreakerOpen
          expr: max by (namespace, service, downstream) (avg_over_time(curfew_downstream_breaker_state[2m])) > 0.5
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.service }} keeps its breaker for {{ $labels.downstream }} open."

        - alert: CurfewRetryBudgetSpent
          expr: min by (namespace, service, downstream) (avg_over_time(curfew_downstream_retry_budget[5m])) < 10
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.service }} has run out of retries for {{ $labels.downstream }}."

        - alert: CurfewCancelsUnconfirmed
          expr: sum by (namespace, service) (rate(curfew_db_cancels_unconfirmed_total[5m])) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: PostgreSQL does not confirm the cancels of {{ $labels.service }}.
