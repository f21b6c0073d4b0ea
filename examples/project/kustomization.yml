# `kubectl apply -k .` applies the cluster, and requirements.txt as a ConfigMap.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - cluster.yaml
configMapGenerator:
  - name: my-project-requirements
    files:
      - requirements.txt
    options:
      # cluster.yaml refers to it by this name.
      disableNameSuffixHash: true
