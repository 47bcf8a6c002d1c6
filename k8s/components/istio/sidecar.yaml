apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      labels:
        sidecar.istio.io/inject: "true"
      annotations:
        # Probes and scrapes go straight to the management port.
        traffic.sidecar.istio.io/excludeInboundPorts: "9000"
        sidecar.istio.io/rewriteAppHTTPProbers: "false"
        # Migrations need the network from the first moment, and the drain needs it to the last.
        proxy.istio.io/config: '{"holdApplicationUntilProxyStarts": true, "terminationDrainDuration": "15s"}'
