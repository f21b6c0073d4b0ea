// A grant is something that a pod gets beyond its own containers, as text: `Secret NAME[KEY]`, `claim NAME`, `hostPID`.
// The same list is made twice: in CEL for the pod that asks, and here for the cluster's own tasks, whose grants any may have.
import type { PodSpec } from '../../kube/objects.ts';

/** Those that Pod Security `baseline` allows. */
const harmlessCapabilities = [
  'AUDIT_WRITE',
  'CHOWN',
  'DAC_OVERRIDE',
  'FOWNER',
  'FSETID',
  'KILL',
  'MKNOD',
  'NET_BIND_SERVICE',
  'SETFCAP',
  'SETGID',
  'SETPCAP',
  'SETUID',
  'SYS_CHROOT',
];
const hostNamespaces = ['hostNetwork', 'hostPID', 'hostIPC'] as const;
/** Where volumes other than `secret` and `projected` name a Secret. */
const driverSecrets = [
  'csi.nodePublishSecretRef.name',
  'azureFile.secretName',
  ...['cephfs', 'cinder', 'flexVolume', 'iscsi', 'rbd', 'scaleIO', 'storageos'].map(
    (kind) => `${kind}.secretRef.name`,
  ),
];
/** A clone of a claim has its data. */
const claims = [
  'persistentVolumeClaim.claimName',
  'ephemeral.volumeClaimTemplate.spec.dataSource.name',
  'ephemeral.volumeClaimTemplate.spec.dataSourceRef.name',
];
/** Fields of a pod's or a container's security context, and the value that is harmless besides none. */
const privileges = {
  privileged: [false],
  procMount: ['Default'],
  'windowsOptions.hostProcess': [false],
  'seccompProfile.type': ['RuntimeDefault', 'Localhost'],
  'appArmorProfile.type': ['RuntimeDefault', 'Localhost'],
  'seLinuxOptions.type': ['', 'container_t', 'container_init_t', 'container_kvm_t', 'container_engine_t'],
};

/** Matches the grants that are refused whatever they name. */
export const dangerousGrants = '(host|capability|securityContext).*';

/** In a Task's templates any field may be null, which `has` takes for present. */
export function field(root: string, path: string, fallback: string): string {
  const steps = path.split('.').map((_, index, all) => [root, ...all.slice(0, index + 1)].join('.'));
  return `(${steps.map((step) => `has(${step}) && ${step} != null`).join(' && ')} ? ${steps.at(-1)} : dyn(${fallback}))`;
}

const text = (root: string, path: string): string => `string(${field(root, path, "''")})`;
/** Lists are joined as lines, because CEL can't flatten them before Kubernetes 1.34. */
const lines = (...parts: string[]): string => `[${parts.join(', ')}].join('\\n')`;
const each = (list: string, item: string, line: string): string =>
  `${list}.map(${item}, ${line}).join('\\n')`;
const eachIn = (root: string, path: string, item: string, line: string): string =>
  each(field(root, path, '[]'), item, line);
const named = (kind: string, root: string, path: string): string => `'${kind} ' + ${text(root, path)}`;

function secretFiles(root: string, source: string, name: string): string {
  const secret = named('Secret', root, `${source}.${name}`);
  const items = field(root, `${source}.items`, '[]');
  return `(size(${items}) == 0 ? ${secret} : ${each(items, 'i', `${secret} + '[' + ${text('i', 'key')} + ']'`)})`;
}

function privilegesIn(owner: string): string[] {
  return Object.entries(privileges).map(([path, harmless]) => {
    const allowed = JSON.stringify(['', ...harmless.map(String)]);
    return `(${text(owner, `securityContext.${path}`)} in ${allowed} ? '' : 'securityContext.${path}')`;
  });
}

/** CEL that lists the grants of `variables.spec` and `variables.containers`. Unset fields give grants with no name. */
export const grantsInCel = `${lines(
  ...['serviceAccountName', 'serviceAccount'].map((path) => named('account', 'variables.spec', path)),
  ...hostNamespaces.map((name) => `(${text('variables.spec', name)} == 'true' ? '${name}' : '')`),
  ...privilegesIn('variables.spec'),
  eachIn(
    'variables.spec',
    'volumes',
    'v',
    lines(
      secretFiles('v', 'secret', 'secretName'),
      eachIn('v', 'projected.sources', 's', secretFiles('s', 'secret', 'name')),
      ...driverSecrets.map((path) => named('Secret', 'v', path)),
      ...claims.map((path) => named('claim', 'v', path)),
      `(!has(v.hostPath) ? '' : ${named('hostPath', 'v', 'hostPath.path')} + (variables.containers.exists(c, ${field('c', 'volumeMounts', '[]')}.exists(m, ${text('m', 'name')} == ${text('v', 'name')} && ${text('m', 'readOnly')} != 'true')) ? '' : '[readOnly]'))`,
    ),
  ),
  each(
    'variables.containers',
    'c',
    lines(
      eachIn(
        'c',
        'env',
        'e',
        `!has(e.valueFrom) ? '' : ${named('Secret', 'e', 'valueFrom.secretKeyRef.name')} + '[' + ${text('e', 'valueFrom.secretKeyRef.key')} + ']'`,
      ),
      eachIn('c', 'envFrom', 'e', named('Secret', 'e', 'secretRef.name')),
      eachIn(
        'c',
        'ports',
        'p',
        `${text('p', 'hostPort')} in ['', '0'] ? '' : ${named('hostPort', 'p', 'hostPort')}`,
      ),
      eachIn(
        'c',
        'securityContext.capabilities.add',
        'a',
        `string(a) in ${JSON.stringify(harmlessCapabilities)} ? '' : 'capability ' + string(a)`,
      ),
      ...privilegesIn('c'),
    ),
  ),
)}.split('\\n').filter(grant, grant != '')`;

function at(root: unknown, path: string): unknown {
  return path
    .split('.')
    .reduce((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], root);
}

function listAt(root: unknown, path: string): unknown[] {
  const list = at(root, path);
  return Array.isArray(list) ? list : [];
}

/** What `grantsInCel` gives, without the unset fields. The spec comes from a pod template, so it may hold anything. */
export function grantsOf(spec: PodSpec): string[] {
  const grant = (kind: string, root: unknown, path: string, part?: unknown): string[] =>
    at(root, path) ? [`${kind} ${at(root, path) as string}${part ? `[${part as string}]` : ''}`] : [];
  const files = (source: unknown, name: string): string[] => {
    const keys = listAt(source, 'items').map((item) => at(item, 'key'));
    return (keys.length > 0 ? keys : [undefined]).flatMap((key) => grant('Secret', source, name, key));
  };
  const containers = [...listAt(spec, 'containers'), ...listAt(spec, 'initContainers')];
  const isReadOnly = (volume: unknown): boolean =>
    containers
      .flatMap((c) => listAt(c, 'volumeMounts'))
      .every((m) => at(m, 'name') !== at(volume, 'name') || at(m, 'readOnly'));

  return [
    ...['serviceAccountName', 'serviceAccount'].flatMap((path) => grant('account', spec, path)),
    ...hostNamespaces.filter((name) => spec[name]),
    ...[spec, ...containers].flatMap((owner) =>
      Object.entries<unknown[]>(privileges).flatMap(([path, harmless]) => {
        const value = at(owner, `securityContext.${path}`);
        return value === undefined || harmless.includes(value) ? [] : `securityContext.${path}`;
      }),
    ),
    ...listAt(spec, 'volumes').flatMap((volume) => [
      ...files(at(volume, 'secret'), 'secretName'),
      ...listAt(volume, 'projected.sources').flatMap((source) => files(at(source, 'secret'), 'name')),
      ...driverSecrets.flatMap((path) => grant('Secret', volume, path)),
      ...claims.flatMap((path) => grant('claim', volume, path)),
      ...grant('hostPath', volume, 'hostPath.path', isReadOnly(volume) && 'readOnly'),
    ]),
    ...containers.flatMap((container) => [
      ...listAt(container, 'env').flatMap((e) =>
        grant('Secret', e, 'valueFrom.secretKeyRef.name', at(e, 'valueFrom.secretKeyRef.key')),
      ),
      ...listAt(container, 'envFrom').flatMap((source) => grant('Secret', source, 'secretRef.name')),
      ...listAt(container, 'ports').flatMap((port) => grant('hostPort', port, 'hostPort')),
      ...listAt(container, 'securityContext.capabilities.add').map((name) => `capability ${name as string}`),
    ]),
  ];
}
