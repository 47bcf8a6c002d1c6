# For any service with Curfew, whichever of the labels namespace, job and service it has.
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
            sum by (namespace, job, service, operation) (
              rate(curfew_requests_seconds_count{status!~"499|504"}[5m])
              or rate(curfew_requests_seconds_count{kind="cut-short"}[5m]))

        # A service is whatever has had Curfew's meters within the hour.
        - alert: CurfewDown
          expr: >
            group by (namespace, job, service) (max_over_time(curfew_mode[1h]))
            unless group by (namespace, job, service) (up == 1)
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: No pod of {{ or $labels.service $labels.job }} answers Prometheus.

        - alert: CurfewFailing
          expr: >
            sum by (namespace, job, service) (
              rate(curfew_requests_seconds_count{status=~"50[0-3]"}[5m])
              or rate(curfew_requests_seconds_count{kind="cut-short"}[5m]))
            / sum by (namespace, job, service) (operation:curfew_answers:rate5m) > 0.05
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "{{ or $labels.service $labels.job }} fails {{ $value | humanizePercentage }} of its requests."

        # Every budget of up to 250 ms is taken to have run out, so what remains had a fair one.
        - alert: CurfewFairBudgetsExpiring
          expr: >
            (sum by (namespace, job, service, operation) (rate(curfew_expired_total{limited_by="caller", operation!="none"}[5m]))
              - sum by (namespace, job, service, operation) (rate(curfew_budget_seconds_bucket{le="0.25"}[5m])))
            / sum by (namespace, job, service, operation) (rate(curfew_budget_seconds_count[5m])) > 0.25
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.operation }} outlasts {{ $value | humanizePercentage }} of its callers' budgets, tiny ones aside."

        - alert: CurfewKeysStuck
          expr: max by (namespace, job, service) (curfew_keys_oldest_unfinished_seconds) > 300
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: A key has been unfinished for {{ $value | humanizeDuration }}.

        - alert: CurfewOverloaded
          expr: >
            sum by (namespace, job, service, operation) (rate(curfew_refusals_total[5m]))
            / operation:curfew_answers:rate5m > 0.01
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.operation }} is refused as overloaded {{ $value | humanizePercentage }} of the time."

        - alert: CurfewLimitTooTight
          expr: >
            sum by (namespace, job, service, operation) (rate(curfew_requests_seconds_count{kind="cut-short"}[5m]))
            / operation:curfew_answers:rate5m > 0.01
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.operation }} runs into its limit {{ $value | humanizePercentage }} of the time."

        - alert: CurfewBreakerOpen
          expr: max by (namespace, job, service, downstream) (avg_over_time(curfew_downstream_breaker_state[2m])) > 0.5
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ or $labels.service $labels.job }} keeps its breaker for {{ $labels.downstream }} open."

        - alert: CurfewRetryBudgetSpent
          expr: min by (namespace, job, service, downstream) (avg_over_time(curfew_downstream_retry_budget[5m])) < 10
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ or $labels.service $labels.job }} has run out of retries for {{ $labels.downstream }}."

        - alert: CurfewCancelsUnconfirmed
          expr: sum by (namespace, job, service) (rate(curfew_db_cancels_unconfirmed_total[5m])) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: PostgreSQL does not confirm the cancels of {{ or $labels.service $labels.job }}.
