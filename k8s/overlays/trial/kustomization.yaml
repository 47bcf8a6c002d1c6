# Brings its own PostgreSQL, and trusts a key made by ./trial.sh. No backups, no TLS: not for real money.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: curfew-trial
resources:
  - ../../base
  - postgres.yaml
images:
  - {name: curfew, newName: curfew, newTag: 3.0.0}
configMapGenerator:
  - name: identity
    literals:
      - MP_JWT_VERIFY_PUBLICKEY_LOCATION=/etc/curfew/identity/public.pem
      - MP_JWT_VERIFY_ISSUER=curfew-trial
  - name: postgres-init
    files: [create-databases.sh]
patches:
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/volumes/-
        value: {name: identity, secret: {secretName: trial-key}}
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: {name: identity, mountPath: /etc/curfew/identity, readOnly: true}
  # Both services share one server: 2 x (2 + 2) x 10 connections = 80.
  - target: {kind: HorizontalPodAutoscaler}
    patch: |
      - {op: replace, path: /spec/minReplicas, value: 1}
      - {op: replace, path: /spec/maxReplicas, value: 2}
