import { expect, test } from 'vitest';
import { airflowClusters } from '../../api/airflow/cluster.ts';
import { componentPod } from '../components/pods.ts';

function scheduler(spec, settings = {}) {
  const dags = { git: { repo: 'https://git.example/dags.git' } };
  const cluster = {
    metadata: { name: 'demo', namespace: 'team' },
    spec: airflowClusters.spec.parse({ dags, ...spec }),
  };
  const image = { reference: 'airflow', base: 'airflow' };
  return componentPod(
    {
      cluster,
      image,
      pythonPackage: { digest: 'digest', items: [] },
      settings: { resources: {}, ...settings },
    },
    'scheduler',
    { scheduler: {}, logins: {} },
  ).spec;
}
const shipper = (sidecar, settings?) => scheduler({ logging: { sidecar } }, settings).initContainers[0];

test("a component's level wins over config, which holds where there is none", () => {
  const config = { logging: { logging_level: 'ERROR' } };
  const levels = [{}, { level: 'DEBUG' }].map(
    (logging) =>
      scheduler({ config, components: { scheduler: { logging } } }).containers[0].env.find(
        ({ name }) => name === 'AIRFLOW__LOGGING__LOGGING_LEVEL',
      ).value,
  );
  expect(levels).toEqual(['ERROR', 'DEBUG']);
});

test('with no sidecar, the pod is as it would be with no logging at all', () => {
  expect(scheduler({ logging: { flushTime: '10s' } })).toEqual(scheduler({}));
});

test("the user's fields are laid over the defaults, but the shipper stays a sidecar with the logs", () => {
  const config = { name: 'config', mountPath: '/etc/vector' };
  const container = shipper({
    image: 'vector',
    restartPolicy: 'Never',
    securityContext: { runAsUser: 7 },
    volumeMounts: [config],
  });
  expect(container).toMatchObject({
    name: 'log-shipper',
    restartPolicy: 'Always',
    securityContext: { runAsUser: 7, allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
    volumeMounts: [config, { name: 'plenum-logs', mountPath: '/logs' }],
  });
});

test('the shipper names no user where the platform assigns them', () => {
  const users = [false, true].map(
    (assignedUserIds) => shipper({ image: 'vector' }, { assignedUserIds }).securityContext.runAsUser,
  );
  expect(users).toEqual([50_000, undefined]);
});
