# KubernetesPodOperator reads its XCom by running a command in a sidecar. RBAC can grant that only for every pod of a
# namespace, so this role comes with the policy below. `containers` is no API: it exists only for these two checks.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plenum-confined-exec
  labels: {{- include "plenum.labels" . | nindent 4 }}
rules:
  - { apiGroups: [''], resources: [pods/exec], verbs: [get, create] }
  - { apiGroups: [plenum.dev], resources: [containers], verbs: [confine] }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: plenum-confined-exec
  labels: {{- include "plenum.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [''], apiVersions: [v1], resources: [pods/exec], operations: [CONNECT] }
  # An admin who may do everything is matched too, and passes.
  matchConditions:
    - name: holds-the-role
      expression: authorizer.group('plenum.dev').resource('containers').namespace(request.namespace).check('confine').allowed()
  validations:
    - expression: >-
        authorizer.group('plenum.dev').resource('containers').namespace(request.namespace)
        .name(object.?container.orValue('')).check('exec').allowed()
      reason: Forbidden
      message: A task may run commands only in the XCom sidecars of the pods that its own cluster's DAGs launched.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: plenum-confined-exec
  labels: {{- include "plenum.labels" . | nindent 4 }}
spec:
  policyName: plenum-confined-exec
  validationActions: [Deny]
