import type { PlatformSettings } from '../../api/platform.ts';
import type { Container, Namespace, PodSpec } from '../../kube/objects.ts';

/** What the namespace lets a pod do. */
export interface PodSecurity {
  /** It enforces the `restricted` standard. */
  restricted: boolean;
  /** The cluster assigns user ids, and refuses pods that name their own. */
  assignedUserIds: boolean;
}

export function podSecurityOf(
  namespace: Namespace | undefined,
  { assignedUserIds }: PlatformSettings,
): PodSecurity {
  const enforced = namespace?.metadata.labels?.['pod-security.kubernetes.io/enforce'];
  return { restricted: enforced === 'restricted', assignedUserIds };
}

const unprivilegedId = 65532;

/** Fills in what the pod leaves unsaid. Root images stay usable wherever the namespace allows them. */
export function withSecurityDefaults(spec: PodSpec, { restricted, assignedUserIds }: PodSecurity): PodSpec {
  const ids = assignedUserIds ? {} : { runAsUser: unprivilegedId, fsGroup: unprivilegedId };
  const account = spec.serviceAccountName ?? spec.serviceAccount;
  const restrict = (container: Container): Container => ({
    ...container,
    securityContext: {
      allowPrivilegeEscalation: false,
      ...container.securityContext,
      capabilities: { drop: ['ALL'], ...container.securityContext?.capabilities },
    },
  });
  return {
    // A pod that names no account has no use for the Kubernetes API.
    ...(account === undefined && { automountServiceAccountToken: false }),
    serviceAccountName: account ?? 'default',
    ...spec,
    securityContext: {
      seccompProfile: { type: 'RuntimeDefault' },
      ...(restricted && { runAsNonRoot: true, ...ids }),
      ...spec.securityContext,
    },
    ...(restricted && {
      containers: spec.containers.map(restrict),
      initContainers: spec.initContainers?.map(restrict),
    }),
  };
}
