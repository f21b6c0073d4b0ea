apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plenum-plans
  labels: {{- include "plenum.labels" . | nindent 4 }}
rules:
  - apiGroups: [plenum.dev]
    resources: [plans]
    verbs: [get, list, watch]
  - apiGroups: [plenum.dev]
    resources: [plans/status]
    verbs: [patch]
  # A plan's work is done as its service account, so the operator needs no right to what plans apply.
  # It can't impersonate a user or a group.
  - apiGroups: ['']
    resources: [serviceaccounts]
    verbs: [list, watch, impersonate]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plenum-plans
  labels: {{- include "plenum.labels" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plenum-plans }
subjects:
  - { kind: ServiceAccount, name: plenum, namespace: {{ .Release.Namespace }} }
---
# A plan gives nobody rights that they couldn't get without it: a pod may name any account of its namespace.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: plenum-plan-account
  labels: {{- include "plenum.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [plenum.dev], apiVersions: ['*'], resources: [plans], operations: [CREATE, UPDATE] }
  matchConditions:
    - name: spec-is-new
      expression: oldObject == null || object.metadata.generation != oldObject.metadata.generation
  validations:
    - expression: >-
        authorizer.group('').resource('pods').namespace(request.namespace).check('create').allowed()
        || authorizer.group('').resource('serviceaccounts').namespace(request.namespace)
        .name(object.spec.serviceAccountName).check('impersonate').allowed()
      reason: Forbidden
      messageExpression: >-
        'This Plan would act as the service account ' + object.spec.serviceAccountName
        + '. To write it, you need the right to create pods in this namespace, or to impersonate that account.'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: plenum-plan-account
  labels: {{- include "plenum.labels" . | nindent 4 }}
spec:
  policyName: plenum-plan-account
  validationActions: [Deny]
