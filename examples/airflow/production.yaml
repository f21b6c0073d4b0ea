# Two schedulers and API servers, logs in a bucket of your own, and protection from deletion.
apiVersion: plenum.dev/v1alpha1
kind: AirflowCluster
metadata:
  name: warehouse
spec:
  version: '3.3.2'
  deletionProtection: true
  dags:
    git:
      repo: https://git.example.com/data/dags.git
      ref: main
      authSecretRef: { name: git-token } # username and password
  components:
    scheduler: { replicas: 2 }
    apiServer: { replicas: 2 }
  executor:
    kubernetes:
      resources:
        requests: { cpu: 500m, memory: 1Gi }
        limits: { memory: 2Gi }
  config:
    core: { parallelism: 64 }
  env:
    - name: AIRFLOW_CONN_WAREHOUSE
      valueFrom:
        secretKeyRef: { name: warehouse, key: uri }
  taskLogs:
    type: s3
    s3:
      bucket: airflow-logs
      region: eu-west-1
      credentialsSecretRef: { name: logs-key } # access-key-id and secret-access-key
  database:
    storage: { size: 50Gi }
    cleanup: { retentionDays: 180 }
