# The mesh's retries are off: they would multiply ours, outside the retry budget, and repeat a stale X-Request-Timeout-Ms.
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: orders
spec:
  hosts: [orders]
  http:
    - route: [{destination: {host: orders}}]
      retries: {attempts: 0}
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: payments
spec:
  hosts: [payments]
  http:
    - route: [{destination: {host: payments}}]
      retries: {attempts: 0}
---
# The service token travels encrypted.
apiVersion: security.istio.io/v1
kind: PeerAuthentication
metadata:
  name: payments
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: payments}
  mtls: {mode: STRICT}
