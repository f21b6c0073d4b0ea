# Plenum makes a bucket for the DAGs. Fill it with:
#   plenum dags push sandbox examples/dags
apiVersion: plenum.dev/v1alpha1
kind: AirflowCluster
metadata:
  name: sandbox
spec:
  dags:
    source: s3
    s3:
      type: stackland-storage
