apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
  labels:
    app.kubernetes.io/name: curfew
    app.kubernetes.io/component: orders
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: curfew, app.kubernetes.io/component: orders}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  # As long as the grace period, so that at most one old pod still holds connections during a rollout.
  minReadySeconds: 20
  # Longer than the startup probe, so that a waiting migration is not reported as a failed rollout.
  progressDeadlineSeconds: 780
  template:
    metadata:
      labels: {app.kubernetes.io/name: curfew, app.kubernetes.io/component: orders}
    spec:
      # The drain is 3 s of further service, then up to 10 s for requests in flight.
      terminationGracePeriodSeconds: 20
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: curfew, app.kubernetes.io/component: orders}
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: curfew, app.kubernetes.io/component: orders}
      containers:
        - name: curfew
          image: curfew
          ports:
            - {name: http, containerPort: 8080}
            - {name: management, containerPort: 9000}
          envFrom:
            - configMapRef: {name: settings}
            - configMapRef: {name: identity}
          env:
            - {name: CURFEW_SERVICES, value: orders}
            - {name: OTEL_SERVICE_NAME, value: orders}
            - {name: CURFEW_DOWNSTREAM_PAYMENTS_URL, value: "http://payments:8080"}
            - {name: CURFEW_DOWNSTREAM_PAYMENTS_TOKEN_FILE, value: /etc/curfew/tokens/send}
            - name: QUARKUS_DATASOURCE_REACTIVE_URL
              valueFrom: {secretKeyRef: {name: orders-database, key: url}}
            - name: QUARKUS_DATASOURCE_USERNAME
              valueFrom: {secretKeyRef: {name: orders-database, key: username}}
            - {name: CURFEW_DB_PASSWORD_FILE, value: /etc/curfew/database/password}
          # 11.5 minutes: migrations give up after 10, and the process then says why.
          startupProbe:
            httpGet: {path: /q/health/started, port: management}
            periodSeconds: 2
            failureThreshold: 345
          livenessProbe:
            httpGet: {path: /q/health/live, port: management}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /q/health/ready, port: management}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: "2", memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # No subPath: the kubelet would stop updating the files, and tokens and passwords could not rotate.
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: live, mountPath: /etc/curfew/live, readOnly: true}
            - {name: tokens, mountPath: /etc/curfew/tokens, readOnly: true}
            - {name: database, mountPath: /etc/curfew/database, readOnly: true}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
        - name: live
          configMap: {name: live}
        - name: database
          secret:
            secretName: orders-database
            items: [{key: password, path: password}]
        - name: tokens
          secret:
            secretName: service-tokens
            items: [{key: send, path: send}]
---
apiVersion: v1
kind: Service
metadata:
  name: orders
spec:
  selector: {app.kubernetes.io/name: curfew, app.kubernetes.io/component: orders}
  ports:
    - {name: http, port: 8080, targetPort: http, appProtocol: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: orders
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: curfew, app.kubernetes.io/component: orders}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: orders
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: orders}
  minReplicas: 2
  # (6 + 1 starting + 1 draining) x 10 connections = 80, inside PostgreSQL's default of 100.
  maxReplicas: 6
  metrics:
    - type: ContainerResource
      containerResource:
        name: cpu
        container: curfew
        target: {type: Utilization, averageUtilization: 80}
