apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plenum-groups
  labels: {{- include "plenum.labels" . | nindent 4 }}
rules:
  # Delete is for the TTL.
  - apiGroups: [plenum.dev]
    resources: [taskgroups]
    verbs: [get, list, watch, delete]
  # A group's members. Patch holds, submits and cancels them.
  - apiGroups: [plenum.dev]
    resources: [tasks]
    verbs: [list, watch, create, patch]
  - apiGroups: [plenum.dev]
    resources: [taskkinds, addons, extensions, subjects]
    verbs: [list, watch]
  - apiGroups: [plenum.dev]
    resources: [taskgroups/status, taskkinds/status, addons/status, extensions/status, subjects/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plenum-groups
  labels: {{- include "plenum.labels" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plenum-groups }
subjects:
  - { kind: ServiceAccount, name: plenum, namespace: {{ .Release.Namespace }} }
