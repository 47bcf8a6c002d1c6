# A StatefulSet, so that the two pods know each other by name.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: pgbouncer
spec:
  serviceName: pgbouncer-peers
  replicas: 2
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: pgbouncer}
  template:
    metadata:
      labels: {app.kubernetes.io/name: pgbouncer}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: pgbouncer}
      containers:
        - name: pgbouncer
          # Any image will do that has a shell and PgBouncer 1.21 or newer on its path.
          image: percona/percona-pgbouncer:1.24.1
          command:
            - sh
            - -c
            - echo "peer_id = $((${POD##*-} + 1))" >/tmp/peer-id.ini && exec pgbouncer /etc/pgbouncer/config/pgbouncer.ini
          env:
            - name: POD
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
          ports:
            - {name: postgres, containerPort: 6432}
          readinessProbe:
            tcpSocket: {port: postgres}
            periodSeconds: 5
          lifecycle:
            # Once the Service has dropped the pod, SIGINT lets the running transactions finish.
            preStop:
              exec: {command: [sh, -c, "sleep 5; kill -INT 1; sleep 10"]}
          resources:
            requests: {cpu: 250m, memory: 64Mi}
            limits: {memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: config, mountPath: /etc/pgbouncer/config, readOnly: true}
            - {name: secret, mountPath: /etc/pgbouncer/secret, readOnly: true}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 1Mi}
        - name: config
          configMap: {name: pgbouncer}
        - name: secret
          secret: {secretName: pgbouncer}
---
apiVersion: v1
kind: Service
metadata:
  name: pgbouncer
spec:
  selector: {app.kubernetes.io/name: pgbouncer}
  ports:
    - {name: tcp-postgres, port: 6432, targetPort: postgres}
---
apiVersion: v1
kind: Service
metadata:
  name: pgbouncer-peers
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: pgbouncer}
  ports:
    - {name: tcp-postgres, port: 6432, targetPort: postgres}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pgbouncer
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: pgbouncer}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: curfew-to-pgbouncer
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: pgbouncer}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: curfew}
        - podSelector:
            matchLabels: {app.kubernetes.io/name: pgbouncer}
      ports: [{port: postgres}]
