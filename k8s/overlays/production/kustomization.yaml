# For a database and an identity provider that you already run. Edit the image and `identity`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: curfew
resources:
  - ../../base
# components:
#   - ../../components/monitoring
#   - ../../components/istio
#   - ../../components/pgbouncer
images:
  - {name: curfew, newName: curfew, newTag: 3.0.0}
configMapGenerator:
  - name: identity
    literals:
      - MP_JWT_VERIFY_PUBLICKEY_LOCATION=https://login.example.com/.well-known/jwks.json
      - MP_JWT_VERIFY_ISSUER=https://login.example.com
      - MP_JWT_VERIFY_AUDIENCES=curfew
