apiVersion: apps/v1
kind: Deployment
metadata:
  name: payments
  labels:
    app.kubernetes.io/name: curfew
    app.kubernetes.io/component: payments
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: curfew, app.kubernetes.io/component: payments}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  # As long as the grace period, so that at most one old pod still holds connections during a rollout.
  minReadySeconds: 20
  # Longer than the startup probe, so that a waiting migration is not reported as a failed rollout.
  progressDeadlineSeconds: 780
  template:
    metadata:
      labels: {app.kubernetes.io/name: curfew, app.kubernetes.io/component: payments}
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
            matchLabels: {app.kubernetes.io/name: curfew, app.kubernetes.io/component: payments}
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: curfew, app.kubernetes.io/component: payments}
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
            - {name: CURFEW_SERVICES, value: payments}
            - {name: OTEL_SERVICE_NAME, value: payments}
            - {name: CURFEW_AUTH_SERVICE_TOKENS_FILE, value: /etc/curfew/tokens/accept}
            - name: QUARKUS_DATASOURCE_REACTIVE_URL
              valueFrom: {secretKeyRef: {name: payments-database, key: url}}
            - name: QUARKUS_DATASOURCE_USERNAME
              valueFrom: {secretKeyRef: {name: payments-database, key: username}}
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
            secretName: payments-database
            items: [{key: password, path: password}]
        - name: tokens
          secret:
            secretName: service-tokens
            items: [{key: accept, path: accept}]
---
apiVersion: v1
kind: Service
metadata:
  name: payments
spec:
  selector: {app.kubernetes.io/name: curfew, app.kubernetes.io/component: payments}
  ports:
    - {name: http, port: 8080, targetPort: http, appProtocol: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: payments
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: curfew, app.kubernetes.io/component: payments}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: payments
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: payments}
  minReplicas: 2
  # (6 + 1 starting + 1 draining) x 10 connections = 80, inside PostgreSQL's default of 100.
  maxReplicas: 6
  metrics:
    - type: ContainerResource
      containerResource:
        name: cpu
        container: curfew
        target: {type: Utilization, averageUtilization: 80}
