# Whatever no policy allows is refused. Egress is left open: the database and the identity provider differ by site.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-ingress
spec:
  podSelector: {}
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: anyone-to-orders
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: orders}
  ingress:
    - ports: [{port: http}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: orders-to-payments
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: payments}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: orders}
      ports: [{port: http}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: operators-to-both
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: curfew}
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {curfew-operators: "true"}
      ports: [{port: http}, {port: management}]
