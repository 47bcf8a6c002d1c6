# Queries go through the pooler. Migrations keep the direct URL, since some cannot run in a transaction.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
spec:
  template:
    spec:
      containers:
        - name: curfew
          env:
            - {name: QUARKUS_DATASOURCE_REACTIVE_URL, value: "postgresql://pgbouncer:6432/orders", valueFrom: null}
            - name: CURFEW_DB_MIGRATION_URL
              valueFrom: {secretKeyRef: {name: orders-database, key: url}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: orders
spec:
  maxReplicas: 40
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: payments
spec:
  template:
    spec:
      containers:
        - name: curfew
          env:
            - {name: QUARKUS_DATASOURCE_REACTIVE_URL, value: "postgresql://pgbouncer:6432/payments", valueFrom: null}
            - name: CURFEW_DB_MIGRATION_URL
              valueFrom: {secretKeyRef: {name: payments-database, key: url}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: payments
spec:
  maxReplicas: 40
