import { expect } from 'vitest';
import { kinds } from '../../src/api/kinds.ts';
import { tolerate } from '../../src/kube/errors.ts';
import { keyOf } from '../../src/kube/objects.ts';
import { leases, namespaces, secrets } from '../../src/kube/resources.ts';
import { plenumNamespace as namespace } from '../../src/local/local-cluster.ts';
import { soon } from './airflow.ts';
import { output } from './kubernetes.ts';
import type { LocalKubernetes } from './local-cluster.ts';
import { sharedNamespace } from './shared-airflow.ts';

export type HelmRelease = Awaited<ReturnType<typeof helmRelease>>;

/** `createNamespace` gives each name that suffix. */
const isTestNamespace = (name: string) => name === sharedNamespace || /-[0-9a-f]{6}$/.test(name);

/** Plenum's Helm release on the local cluster, as a platform admin manages it. */
export async function helmRelease(kubernetes: LocalKubernetes) {
  const { client } = kubernetes;
  const helm = (...args: string[]) => output(kubernetes.helm([...args, '-n', namespace]));
  const kubectl = (...args: string[]) => output(kubernetes.kubectl([...args, '-n', namespace]));
  const leader = async () => (await client.get(leases, { namespace, name: 'plenum' }))?.spec?.holderIdentity;
  const valueFlags = (values: object) =>
    Object.entries(values).map(([key, value]) => `--set-json=${key}=${JSON.stringify(value)}`);

  async function deleteTestNamespaces() {
    const namespaced = kinds.filter((kind) => kind.namespaced);
    const lists = await Promise.all(namespaced.map((kind) => client.list(kind, { metadataOnly: true })));
    const inTheWay = lists.flat().filter(({ metadata }) => !isTestNamespace(metadata.namespace!));
    expect(
      inTheWay.map(({ metadata }) => keyOf(metadata)),
      'This test reinstalls Plenum, which would destroy these objects. Delete them first',
    ).toEqual([]);

    const doomed = async () =>
      (await client.list(namespaces)).map(({ metadata }) => metadata.name).filter(isTestNamespace);
    for (const name of await doomed()) await client.delete(namespaces, { name }).catch(tolerate(409));
    await soon(async () => expect(await doomed()).toEqual([]));
  }

  return {
    /** What the release was installed with when this was called. */
    values: JSON.parse(await helm('get', 'values', 'plenum', '--output=json')),

    /** Uninstalls it, with all that `helm uninstall` keeps: the CRDs, the store's volume and the operator's Secrets. */
    async purge() {
      await deleteTestNamespaces();
      await helm('uninstall', 'plenum', '--wait', '--cascade=foreground');
      await kubectl('delete', 'crd,secret', '--selector=app.kubernetes.io/name=plenum');
      await kubectl('delete', 'pvc', '--selector=app.kubernetes.io/instance=plenum');
      await client.delete(leases, { namespace, name: 'plenum' });
    },

    /** Installs that chart with exactly those values, whatever is there now. */
    install: (chart: string, values: object) =>
      helm('upgrade', 'plenum', chart, '--install', '--reset-values', '--wait', ...valueFlags(values)),

    /** Upgrades as docs/reliability.md says, and waits until the new operator leads. */
    async upgrade(chart: string, values: object = {}) {
      const earlier = await leader();
      await helm('upgrade', 'plenum', chart, '--reset-then-reuse-values', '--wait', ...valueFlags(values));
      await soon(async () => expect([earlier, undefined, '']).not.toContain(await leader()));
    },

    /** The Secrets that the operator keeps for itself: its CA, the store's key and the records of buckets. */
    secrets: () => client.list(secrets, { namespace, labelSelector: 'app.kubernetes.io/managed-by=plenum' }),
  };
}
