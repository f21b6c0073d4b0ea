import { findCondition } from '../../kube/conditions.ts';
import { ingresses } from '../../kube/resources.ts';
import { publicHost, publicUrl, refusedOverride } from '../access/address.ts';
import { ensureCertificate } from '../access/certificate.ts';
import { httpRouteFor, httpRoutes, ingressFor, signerFor } from '../access/routes.ts';
import { childName } from '../names.ts';
import { done, missing, noted, type Outcome } from '../outcome.ts';
import type { Pass } from '../pass.ts';

/** Never holds a cluster back: its DAGs run whether or not it can be reached from outside. */
export async function publicAccess(pass: Pass): Promise<Outcome> {
  const { cluster, world } = pass;
  const apiServerURL = publicUrl(cluster, world.settings);
  const status = { apiServerURL: undefined };
  const wayIn = `\`plenum open ${cluster.metadata.name} -n ${cluster.metadata.namespace}\` reaches it through a port-forward.`;
  if (!cluster.spec.publicAccess)
    return { ...noted('Private', `spec.publicAccess is false. ${wayIn}`), status };
  const refusal = refusedOverride(cluster, world.settings);
  if (refusal) return { ...noted('IngressNotAllowed', `${refusal} ${wayIn}`), status };
  if (!apiServerURL) {
    return {
      ...noted('NoPublicDomain', `The platform admin has not set the chart's publicAccess.domain. ${wayIn}`),
      status,
    };
  }
  if (cluster.spec.ingress?.host && isTaken(pass, apiServerURL)) {
    const message = `Another AirflowCluster is at ${apiServerURL}. Choose another spec.ingress.host. ${wayIn}`;
    return { ...noted('HostTaken', message), status, requeueAfterMs: 30_000 };
  }
  const publish = world.settings.publicAccess.gateway.name ? throughGateway : throughIngress;
  const outcome = await publish(pass, publicHost(cluster, world.settings));
  return { ...done('Published', `Airflow is at ${apiServerURL}.`), ...outcome, status: { apiServerURL } };
}

/** An address stays with the cluster that has it. If two got it at once, the uids decide. */
function isTaken({ cluster, world }: Pass, url: string): boolean {
  const { uid = '' } = cluster.metadata;
  const holders = world.clusters.all().filter(({ status }) => status?.apiServerURL === url);
  const [keeper] = holders.map(({ metadata }) => metadata.uid ?? '').toSorted();
  return keeper !== undefined && keeper !== uid;
}

async function throughGateway(pass: Pass, host: string): Promise<Partial<Outcome>> {
  const { gateway } = pass.world.settings.publicAccess;
  const route = await pass.apply(httpRoutes, httpRouteFor(pass.cluster, host, gateway));
  const accepted = findCondition({ status: route.status?.parents?.[0] }, 'Accepted');
  if (accepted?.status === 'True') return {};
  const why = accepted?.message ?? 'It has not answered.';
  return noted(
    'RouteNotAccepted',
    `The Gateway ${gateway.name} has not accepted the HTTPRoute. ${why} Ask the platform admin.`,
  );
}

async function throughIngress(pass: Pass, host: string): Promise<Partial<Outcome>> {
  const { cluster, world } = pass;
  const signer = signerFor(cluster, world.settings.publicAccess.tls);
  const requeueAfterMs = signer === 'plenum' ? await ensureCertificate(pass, host) : undefined;
  await pass.apply(ingresses, ingressFor(cluster, host, world.settings.publicAccess));

  const secret = cluster.spec.ingress?.tlsSecretName ?? childName(cluster, 'tls');
  if (signer === 'user' && !(await pass.secret(secret))) return { ...missing('Secret', secret), is: 'noted' };
  if (signer === 'cert-manager' && !(await pass.secret(secret))) {
    const look = `kubectl -n ${cluster.metadata.namespace} describe certificate ${secret}`;
    return noted(
      'CertificatePending',
      `cert-manager has not issued the certificate yet. \`${look}\` says why.`,
    );
  }
  return { requeueAfterMs };
}
