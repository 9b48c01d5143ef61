# Two replicas, an hourly import, a nightly fit, the feeds and the sensors. They need the Secret
# `roomcast`, with read_key, write_key and database_url, and the claim `roomcast-exports`.
# See docs/operations.md.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: roomcast-store }
spec:
  accessModes: [ReadWriteMany]
  resources: { requests: { storage: 2Gi } }
---
apiVersion: v1
kind: Service
metadata: { name: roomcast }
spec:
  selector: { app: roomcast }
  ports: [{ name: http, port: 8000, targetPort: http }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: roomcast }
spec:
  replicas: 2
  selector: { matchLabels: { app: roomcast } }
  template:
    metadata: { labels: { app: roomcast } }
    spec:
      # Service links would set ROOMCAST_PORT to a URL.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001 }
      containers:
        - name: service
          image: roomcast:0.3.0
          ports: [{ name: http, containerPort: 8000 }]
          env:
            - { name: ROOMCAST_READ_KEY_FILE, value: /secrets/read_key }
            - { name: ROOMCAST_WRITE_KEY_FILE, value: /secrets/write_key }
            - { name: ROOMCAST_DATABASE_URL_FILE, value: /secrets/database_url }
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, failureThreshold: 60 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5 }
          readinessProbe: { httpGet: { path: /readyz, port: http }, timeoutSeconds: 5 }
          resources: { requests: { cpu: 100m, memory: 256Mi }, limits: { memory: 1Gi } }
          securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true }
          volumeMounts:
            - { name: store, mountPath: /store }
            - { name: secrets, mountPath: /secrets, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: store, persistentVolumeClaim: { claimName: roomcast-store } }
        - { name: secrets, secret: { secretName: roomcast } }
        - { name: tmp, emptyDir: {} }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: roomcast-import }
spec:
  schedule: "30 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          restartPolicy: Never
          enableServiceLinks: false
          automountServiceAccountToken: false
          securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001 }
          containers:
            - name: import
              image: roomcast:0.3.0
              command: [from-exports, import]
              env: [{ name: ROOMCAST_DATABASE_URL_FILE, value: /secrets/database_url }]
              resources: { requests: { cpu: 100m, memory: 256Mi }, limits: { memory: 2Gi } }
              securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true }
              volumeMounts:
                - { name: store, mountPath: /store }
                - { name: exports, mountPath: /exports, readOnly: true }
                - { name: secrets, mountPath: /secrets, readOnly: true }
                - { name: tmp, mountPath: /tmp }
          volumes:
            - { name: store, persistentVolumeClaim: { claimName: roomcast-store } }
            - { name: exports, persistentVolumeClaim: { claimName: roomcast-exports } }
            - { name: secrets, secret: { secretName: roomcast } }
            - { name: tmp, emptyDir: {} }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: roomcast-fit }
spec:
  schedule: "0 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          restartPolicy: Never
          enableServiceLinks: false
          automountServiceAccountToken: false
          securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001 }
          containers:
            - name: fit
              image: roomcast:0.3.0
              command: [sh, -c, "from-exports fit; status=$?; roomcast models prune; exit $status"]
              env: [{ name: ROOMCAST_DATABASE_URL_FILE, value: /secrets/database_url }]
              resources: { requests: { cpu: "1", memory: 1Gi }, limits: { memory: 4Gi } }
              securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true }
              volumeMounts:
                - { name: store, mountPath: /store }
                - { name: exports, mountPath: /exports, readOnly: true }
                - { name: secrets, mountPath: /secrets, readOnly: true }
                - { name: tmp, mountPath: /tmp }
          volumes:
            - { name: store, persistentVolumeClaim: { claimName: roomcast-store } }
            - { name: exports, persistentVolumeClaim: { claimName: roomcast-exports } }
            - { name: secrets, secret: { secretName: roomcast } }
            - { name: tmp, emptyDir: {} }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: roomcast-sync }
spec:
  replicas: 1
  strategy: { type: Recreate }
  selector: { matchLabels: { app: roomcast-sync } }
  template:
    metadata: { labels: { app: roomcast-sync } }
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001 }
      containers:
        - name: sync
          image: roomcast:0.3.0
          command: [roomcast, sync, --every, "5"]
          env: [{ name: ROOMCAST_DATABASE_URL_FILE, value: /secrets/database_url }]
          # The variables that campus.toml's password_env and url_env name.
          envFrom: [{ secretRef: { name: roomcast-feeds, optional: true } }]
          resources: { requests: { cpu: 100m, memory: 256Mi }, limits: { memory: 2Gi } }
          securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true }
          volumeMounts:
            - { name: store, mountPath: /store }
            - { name: secrets, mountPath: /secrets, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: store, persistentVolumeClaim: { claimName: roomcast-store } }
        - { name: secrets, secret: { secretName: roomcast } }
        - { name: tmp, emptyDir: {} }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: roomcast-collect }
spec:
  replicas: 1
  strategy: { type: Recreate }
  selector: { matchLabels: { app: roomcast-collect } }
  template:
    metadata: { labels: { app: roomcast-collect } }
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001 }
      containers:
        - name: collect
          image: roomcast:0.3.0
          command: [roomcast, collect, --every, "1"]
          env: [{ name: ROOMCAST_DATABASE_URL_FILE, value: /secrets/database_url }]
          # The variables that campus.toml's password_env and url_env name.
          envFrom: [{ secretRef: { name: roomcast-feeds, optional: true } }]
          resources: { requests: { cpu: 100m, memory: 256Mi }, limits: { memory: 1Gi } }
          securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true }
          volumeMounts:
            - { name: store, mountPath: /store }
            - { name: secrets, mountPath: /secrets, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: store, persistentVolumeClaim: { claimName: roomcast-store } }
        - { name: secrets, secret: { secretName: roomcast } }
        - { name: tmp, emptyDir: {} }
---
# It writes to controllers, so it is off until it is given one replica.
apiVersion: apps/v1
kind: Deployment
metadata: { name: roomcast-schedules }
spec:
  replicas: 0
  strategy: { type: Recreate }
  selector: { matchLabels: { app: roomcast-schedules } }
  template:
    metadata: { labels: { app: roomcast-schedules } }
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001 }
      containers:
        - name: schedules
          image: roomcast:0.3.0
          command: [roomcast, schedules, push, --every, "5"]
          env: [{ name: ROOMCAST_DATABASE_URL_FILE, value: /secrets/database_url }]
          resources: { requests: { cpu: 100m, memory: 256Mi }, limits: { memory: 2Gi } }
          securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true }
          volumeMounts:
            - { name: store, mountPath: /store }
            - { name: secrets, mountPath: /secrets, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: store, persistentVolumeClaim: { claimName: roomcast-store } }
        - { name: secrets, secret: { secretName: roomcast } }
        - { name: tmp, emptyDir: {} }
