# For `promtool test rules`, beside a rules.yaml that holds the groups of alerts.yaml and shop-alerts.yaml.
rule_files: [rules.yaml]
tests:
  - name: tiny budgets, hang-ups and callers' mistakes alert nobody
    interval: 1m
    input_series:
      - series: 'up{job="curfew", service="orders", pod="a"}'
        values: 1x30
      - series: 'up{job="curfew", service="payments", pod="b"}'
        values: 1x30
      - series: 'curfew_requests_seconds_count{service="orders", operation="get-item", status="200", kind="work"}'
        values: 0+100x30
      - series: 'curfew_requests_seconds_count{service="orders", operation="get-item", status="404", kind="other"}'
        values: 0+900x30
      - series: 'curfew_requests_seconds_count{service="orders", operation="get-item", status="499", kind="other"}'
        values: 0+900x30
      - series: 'curfew_requests_seconds_count{service="orders", operation="get-item", status="504", kind="other"}'
        values: 0+9000x30
      - series: 'curfew_expired_total{service="orders", operation="get-item", stage="database", limited_by="caller"}'
        values: 0+9000x30
      - series: 'curfew_expired_total{service="orders", operation="none", stage="arrival", limited_by="caller"}'
        values: 0+9000x30
      - series: 'curfew_budget_seconds_bucket{service="orders", operation="get-item", le="0.25"}'
        values: 0+9000x30
      - series: 'curfew_budget_seconds_count{service="orders", operation="get-item"}'
        values: 0+10900x30
      - series: 'curfew_orders_oldest_pending_seconds'
        values: 65x30
      - series: 'curfew_downstream_breaker_state{service="orders", downstream="payments"}'
        values: 0x30
      - series: 'curfew_downstream_retry_budget{service="orders", downstream="payments"}'
        values: 100x30
      - series: 'curfew_db_cancels_unconfirmed_total{service="orders"}'
        values: 3x30
    promql_expr_test:
      - {expr: ALERTS, eval_time: 30m, exp_samples: []}

  - name: a service is down only when all of its pods are
    interval: 1m
    input_series:
      - series: 'up{job="curfew", service="orders", pod="a"}'
        values: 1x30
      - series: 'up{job="curfew", service="orders", pod="b"}'
        values: 0x30
      - series: 'up{job="curfew", service="payments", pod="c"}'
        values: 0x30
      - series: 'curfew_mode{job="curfew", service="orders", operation="get-item"}'
        values: 2x30
      - series: 'curfew_mode{job="curfew", service="payments", operation="charge"}'
        values: 2 stale
      - series: 'up{job="another"}'
        values: 0x30
    alert_rule_test:
      - {alertname: CurfewDown, eval_time: 1m}
      - alertname: CurfewDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, job: curfew, service: payments}
            exp_annotations: {summary: "No pod of payments answers Prometheus."}

  - name: a service of the shop has no pods
    interval: 1m
    input_series:
      - series: 'up{job="curfew", service="payments", pod="a"}'
        values: 1x30
    alert_rule_test:
      - alertname: ShopServiceMissing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, job: curfew, service: orders}
            exp_annotations: {summary: "Prometheus finds no pod of orders."}

  - name: a flood of tiny budgets hides no failure
    interval: 1m
    input_series:
      - series: 'curfew_requests_seconds_count{service="orders", operation="get-item", status="200", kind="work"}'
        values: 0+900x30
      - series: 'curfew_requests_seconds_count{service="orders", operation="get-item", status="503", kind="other"}'
        values: 0+60x30
      - series: 'curfew_requests_seconds_count{service="orders", operation="get-item", status="504", kind="cut-short"}'
        values: 0+40x30
      - series: 'curfew_requests_seconds_count{service="orders", operation="get-item", status="504", kind="other"}'
        values: 0+90000x30
    alert_rule_test:
      - {alertname: CurfewFailing, eval_time: 1m}
      - alertname: CurfewFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, service: orders}
            exp_annotations: {summary: "orders fails 10% of its requests."}

  - name: a hang pages even if every caller sends a budget below the limit
    interval: 1m
    input_series:
      - series: 'curfew_expired_total{service="orders", operation="get-item", stage="database", limited_by="caller"}'
        values: 0+600x30
      - series: 'curfew_budget_seconds_bucket{service="orders", operation="get-item", le="0.25"}'
        values: 0+100x30
      - series: 'curfew_budget_seconds_count{service="orders", operation="get-item"}'
        values: 0+1000x30
    alert_rule_test:
      - {alertname: CurfewFairBudgetsExpiring, eval_time: 1m}
      - alertname: CurfewFairBudgetsExpiring
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, service: orders, operation: get-item}
            exp_annotations: {summary: "get-item outlasts 50% of its callers' budgets, tiny ones aside."}

  - name: an order is never settled
    interval: 1m
    input_series:
      - series: 'curfew_orders_oldest_pending_seconds'
        values: 0+60x30
    alert_rule_test:
      - {alertname: CurfewOrdersStuck, eval_time: 9m}
      - alertname: CurfewOrdersStuck
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "An order has been pending for 30m 0s."}

  - name: a key is never finished
    interval: 1m
    input_series:
      - series: 'curfew_keys_oldest_unfinished_seconds{service="booking"}'
        values: 0+60x30
    alert_rule_test:
      - {alertname: CurfewKeysStuck, eval_time: 9m}
      - alertname: CurfewKeysStuck
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, service: booking}
            exp_annotations: {summary: "A key has been unfinished for 30m 0s."}

  - name: the queue keeps refusing
    interval: 1m
    input_series:
      - series: 'curfew_requests_seconds_count{service="orders", operation="get-item", status="200", kind="work"}'
        values: 0+980x30
      - series: 'curfew_requests_seconds_count{service="orders", operation="get-item", status="503", kind="other"}'
        values: 0+20x30
      - series: 'curfew_refusals_total{service="orders", operation="get-item", reason="cpu"}'
        values: 0+20x30
    alert_rule_test:
      - {alertname: CurfewOverloaded, eval_time: 9m}
      - alertname: CurfewOverloaded
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, service: orders, operation: get-item}
            exp_annotations: {summary: "get-item is refused as overloaded 2% of the time."}

  - name: the limit keeps cutting work short
    interval: 1m
    input_series:
      - series: 'curfew_requests_seconds_count{service="orders", operation="get-item", status="200", kind="work"}'
        values: 0+980x30
      - series: 'curfew_requests_seconds_count{service="orders", operation="get-item", status="504", kind="cut-short"}'
        values: 0+20x30
    alert_rule_test:
      - {alertname: CurfewLimitTooTight, eval_time: 14m}
      - alertname: CurfewLimitTooTight
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, service: orders, operation: get-item}
            exp_annotations: {summary: "get-item runs into its limit 2% of the time."}

  - name: a breaker stays open, which a blip does not count as
    interval: 1m
    input_series:
      - series: 'curfew_downstream_breaker_state{service="orders", downstream="payments"}'
        values: 2 0x14 2x7 1 2x5
    alert_rule_test:
      - {alertname: CurfewBreakerOpen, eval_time: 10m}
      - alertname: CurfewBreakerOpen
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, service: orders, downstream: payments}
            exp_annotations: {summary: "orders keeps its breaker for payments open."}

  - name: retries are used up as they are earned
    interval: 1m
    input_series:
      - series: 'curfew_downstream_retry_budget{service="orders", downstream="payments"}'
        values: 100x9 1x20
    alert_rule_test:
      - {alertname: CurfewRetryBudgetSpent, eval_time: 15m}
      - alertname: CurfewRetryBudgetSpent
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, service: orders, downstream: payments}
            exp_annotations: {summary: "orders has run out of retries for payments."}

  - name: cancels keep going unconfirmed
    interval: 1m
    input_series:
      - series: 'curfew_db_cancels_unconfirmed_total{service="orders"}'
        values: 0+2x30
    alert_rule_test:
      - {alertname: CurfewCancelsUnconfirmed, eval_time: 14m}
      - alertname: CurfewCancelsUnconfirmed
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, service: orders}
            exp_annotations: {summary: "PostgreSQL does not confirm the cancels of orders."}
