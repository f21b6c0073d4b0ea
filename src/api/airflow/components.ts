import { z } from 'zod';
import { envVar, podTemplate, resources, stringMap } from '../fields.ts';
import { validated, type Rule } from '../rules.ts';
import { ineffectiveVariableRule } from './ineffective-config.ts';
import { workloadLogging } from './logging.ts';
import { variableRule } from './owned-config.ts';

const variable = envVar.meta(
  validated(envVar.meta()?.['x-kubernetes-validations'] as Rule[], variableRule, ineffectiveVariableRule),
);

export const airflowEnv = z.array(variable).max(200);

const workload = z.strictObject({
  resources: resources.optional().describe('Requests and limits, each over the platform’s default.'),
  env: airflowEnv.optional().describe('Variables for these pods. They win over `spec.env`.'),
  logging: workloadLogging.optional().describe('What these pods log.'),
  podTemplate: podTemplate
    .optional()
    .describe('Merged over `spec.podTemplate`. The main container is `base`.'),
});

export type Workload = z.output<typeof workload>;

const component = workload
  .extend({ replicas: z.int().min(1).max(100).default(1).describe('How many pods run.') })
  .prefault({});

export const components = z.strictObject({
  scheduler: component.describe('Decides what runs, and starts a pod for each task.'),
  apiServer: component.describe('Serves the UI, the REST API and the API that tasks talk to.'),
  triggerer: component.describe('Waits on behalf of deferred tasks.'),
  dagProcessor: component.describe('Parses the DAG files.'),
});

const defaultWarmPods = 2;

const kubernetesExecutor = workload.extend({
  warmPods: z
    .int()
    .min(0)
    .max(200)
    .default(defaultWarmPods)
    .describe('How many pods wait, with Airflow imported, for a task.'),
});

const queueName = z
  .string()
  .max(128)
  .regex(/^[-._:a-zA-Z0-9]+$/, 'must hold only letters, digits and - . _ :');

const workerGroup = workload.extend({
  // CEL bounds a rule's cost over all groups together.
  env: z.array(variable).max(32).optional().describe('Variables for these pods. They win over `spec.env`.'),
  replicas: z
    .int()
    .min(0)
    .max(1000)
    .optional()
    .describe('How many workers run. If absent, one starts, and an autoscaler may own the count.'),
  queues: z
    .array(queueName)
    .min(1)
    .max(64)
    .default(['default'])
    .describe('The queues that it takes tasks from.'),
  concurrency: z.int().min(1).max(1024).default(16).describe('How many tasks each worker runs at once.'),
});

export type WorkerGroup = z.output<typeof workerGroup>;

const celeryExecutor = z.strictObject({
  workerGroups: z
    .record(z.string(), workerGroup)
    .default({ default: workerGroup.parse({}) })
    .describe('Sets of like workers, by name. Each is the Deployment `NAME-worker-GROUP`.')
    .meta({
      minProperties: 1,
      maxProperties: 16,
      ...validated({
        rule: "self.all(name, name.matches('^[a-z0-9]([-a-z0-9]{0,28}[a-z0-9])?$'))",
        message: 'a worker group’s name holds at most 30 lower-case letters, digits and inner hyphens',
      }),
    }),
});

export const executor = z
  .strictObject({
    kubernetes: kubernetesExecutor.optional().describe('A pod for each task.'),
    celery: celeryExecutor.optional().describe('Standing workers, fed through a managed broker.'),
  })
  .meta(
    validated({
      rule: '!(has(self.kubernetes) && has(self.celery))',
      message: 'name one executor, kubernetes or celery; remove the other',
    }),
  );

type Executor = z.output<typeof executor>;

export function warmPodsWanted({
  spec,
}: {
  spec: { pause: boolean; executor?: Executor | undefined };
}): number {
  if (spec.pause || spec.executor?.celery) return 0;
  return spec.executor?.kubernetes?.warmPods ?? defaultWarmPods;
}

const accountAnnotations = (account: string): z.ZodOptional<typeof stringMap> =>
  stringMap.optional().describe(`For the account \`NAME-${account}\`.`);

export const serviceAccountAnnotations = z.strictObject({
  scheduler: accountAnnotations('scheduler'),
  apiServer: accountAnnotations('api-server'),
  triggerer: accountAnnotations('triggerer'),
  dagProcessor: accountAnnotations('dag-processor'),
  dagServer: accountAnnotations('dag-server'),
  task: accountAnnotations('task'),
  worker: accountAnnotations('worker'),
  backup: accountAnnotations('backup'),
});
