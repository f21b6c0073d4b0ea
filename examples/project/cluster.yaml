apiVersion: plenum.dev/v1alpha1
kind: AirflowCluster
metadata:
  name: my-project
spec:
  dags:
    # `plenum dags push my-project dags` fills this ConfigMap, which holds up to 1 MiB.
    source: configMap
    configMap:
      name: my-project-dag-files
    gate:
      # A change goes live only if its files import and this succeeds. It runs in dags/.
      tests: python -m unittest discover -s tests
  dependencies:
    requirementsRef:
      # kustomization.yaml makes this ConfigMap from requirements.txt.
      configMap:
        name: my-project-requirements
