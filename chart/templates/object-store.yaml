{{- if .Values.objectStore.bundled.enabled }}
{{- $store := .Values.objectStore.bundled }}
apiVersion: v1
kind: Service
metadata:
  name: plenum-object-store
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "plenum.labels" . | nindent 4 }}
    app.kubernetes.io/component: object-store
spec:
  selector:
    app.kubernetes.io/instance: {{ .Release.Name | quote }}
    app.kubernetes.io/component: object-store
  ports:
    - name: s3
      port: 8333
      targetPort: s3
    - name: metrics
      port: 9327
      targetPort: metrics
---
# SeaweedFS binds the S3 gateway's own gRPC port wherever it binds S3, and its metrics name every bucket.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: plenum-object-store
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "plenum.labels" . | nindent 4 }}
    app.kubernetes.io/component: object-store
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/instance: {{ .Release.Name | quote }}
      app.kubernetes.io/component: object-store
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: 8333
          protocol: TCP
    - from:
        - podSelector:
            matchLabels: {{- include "plenum.operatorSelector" . | nindent 14 }}
      ports:
        - port: 9327
          protocol: TCP
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: plenum-object-store
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "plenum.labels" . | nindent 4 }}
    app.kubernetes.io/component: object-store
spec:
  serviceName: plenum-object-store
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/instance: {{ .Release.Name | quote }}
      app.kubernetes.io/component: object-store
  template:
    metadata:
      # With no version, so that a new chart alone doesn't restart it.
      labels:
        app.kubernetes.io/name: plenum
        app.kubernetes.io/instance: {{ .Release.Name | quote }}
        app.kubernetes.io/component: object-store
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      {{ include "plenum.imagePullSecrets" . }}
      securityContext:
        runAsNonRoot: true
        {{- if not (include "plenum.assignedUserIds" .) }}
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        {{- end }}
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: seaweedfs
          image: {{ include "plenum.mirrored" (list . $store.image) | quote }}
          command: [/usr/bin/weed]
          workingDir: /data
          # The tests start SeaweedFS with these flags and WEED_ variables, read from this file.
          args:
            - -logtostderr=true
            - server
            - -dir=/data
            - -ip=127.0.0.1
            - -ip.bind=127.0.0.1
            - -metricsIp=0.0.0.0
            - -metricsPort=9327
            - -master.telemetry=false
            - -master.peers=none
            # Each bucket takes volumes of its own. They are files that start empty, so slots cost nothing,
            # and small ones can be compacted when the disk is nearly full.
            - -master.volumeSizeLimitMB=256
            - -volume.max=10000
            - -volume.preStopSeconds=0
            - -filer
            - -s3
            - -s3.ip.bind=0.0.0.0
            - -s3.port=8333
            - -s3.port.iceberg=0
            - -s3.iam.readOnly=false
            - -s3.concurrentUploadLimitMB=64
          env:
            - name: WEED_MASTER_VOLUME_GROWTH_COPY_1
              value: '1'
            # Not a flag, which a release before 4.43 would refuse.
            - name: WEED_S3_PORT_LANCE
              value: '0'
            # The operator makes this Secret. It must not be optional: with no key, SeaweedFS lets anyone in.
            - name: AWS_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: { name: plenum-object-store, key: access-key-id }
            - name: AWS_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: { name: plenum-object-store, key: secret-access-key }
            # With this, the gRPC port takes changes of identities only from the store's own parts.
            - name: WEED_JWT_FILER_SIGNING_KEY
              valueFrom:
                secretKeyRef: { name: plenum-object-store, key: secret-access-key }
          ports:
            - name: s3
              containerPort: 8333
            - name: metrics
              containerPort: 9327
          startupProbe:
            httpGet: { path: /healthz, port: s3 }
            periodSeconds: 1
            failureThreshold: 300
          readinessProbe:
            httpGet: { path: /healthz, port: s3 }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: s3 }
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          {{- with $store.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    # No chart labels here: a claim template can't change, and they do with each release.
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $store.storageClassName }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources:
          requests:
            storage: {{ $store.size | quote }}
{{- end }}
