import { deployment, service } from '../../../bench/airflow/stock-manifests.ts';
import { testImage } from '../../support/images.ts';
import { output } from '../../support/kubernetes.ts';
import type { LocalKubernetes } from '../../support/local-cluster.ts';

/** A real SMTP server, at mail:2525 in that namespace. Airflow's mails and the DAGs' notes both go there. */
export async function startMailServer({ kubectl }: LocalKubernetes, namespace: string) {
  const container = {
    name: 'smtp',
    image: await testImage('smtp'),
    imagePullPolicy: 'IfNotPresent',
    startupProbe: { tcpSocket: { port: 2525 }, periodSeconds: 1, failureThreshold: 300 },
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  };
  const securityContext = { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } };
  const items = [service('mail', 2525), deployment('mail', { securityContext, containers: [container] })];
  const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  await output(
    kubectl(['-n', namespace, 'replace', '--force', '--cascade=foreground', '--filename=-'], list),
  );
  await output(kubectl(['-n', namespace, 'rollout', 'status', 'deployment/mail']));
}

/** The subjects of the mails to NAME@example.com, in order. */
export async function subjectsTo({ kubectl }: LocalKubernetes, namespace: string, name: string) {
  const lines = (await output(kubectl(['-n', namespace, 'logs', 'deployment/mail']))).split('\n');
  return lines
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line) as { to: string; subject: string })
    .filter(({ to }) => to === `${name}@example.com`)
    .map(({ subject }) => subject);
}
