# PgBouncer in transaction mode in front of both databases. It needs the Secret `pgbouncer`: see docs/shop.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - pgbouncer.yaml
configMapGenerator:
  - name: pgbouncer
    files: [pgbouncer.ini]
patches:
  - path: services.yaml
