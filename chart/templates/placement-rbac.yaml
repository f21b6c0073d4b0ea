apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plenum-placement
  labels: {{- include "plenum.labels" . | nindent 4 }}
rules:
  - apiGroups: [plenum.dev]
    resources: [placementpolicies]
    verbs: [get, list, watch]
  - apiGroups: [plenum.dev]
    resources: [placementpolicies/status]
    verbs: [patch]
  # What a PlacementPolicy compiles to.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings]
    verbs: [get, list, watch, create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plenum-placement
  labels: {{- include "plenum.labels" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plenum-placement }
subjects:
  - { kind: ServiceAccount, name: plenum, namespace: {{ .Release.Namespace }} }
