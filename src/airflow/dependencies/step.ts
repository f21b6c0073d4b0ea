import type { BuiltImage, Dependencies, DependenciesStatus } from '../../api/airflow/dependencies.ts';
import type { RegistrySettings } from '../../api/platform.ts';
import { isFinished } from '../../api/tasks/fields.ts';
import type { Task } from '../../api/tasks/task.ts';
import { digest } from '../../kube/digest.ts';
import { keyOf } from '../../kube/objects.ts';
import type { StepContext } from '../engine/context.ts';
import { outcomeOrThrow } from '../engine/errors.ts';
import { done, Halt, missing, waiting, type StepOutcome } from '../engine/outcome.ts';
import { childName } from '../names.ts';
import type { AirflowImage } from '../pod/base.ts';
import type { Release } from '../upgrade/release.ts';
import type { Builds } from './builds.ts';
import { installRequest } from './install-request.ts';
import { architectureLabel, buildNodes } from './nodes.ts';
import { progressOf, resultOf, retryAt } from './progress.ts';
import { dependencyReasons } from './reasons.ts';
import { applyPullSecret, publishRequest, repositoryOf } from './registry-access.ts';
import { readRequirements, type Requirements } from './requirements.ts';

/** Its value is the image that Airflow's pods run. Whatever happens to a build, that stays the last good one. */
export async function dependencies(
  step: StepContext,
  { release, builds }: { release: Release; builds: Builds | undefined },
): Promise<StepOutcome<AirflowImage>> {
  const { cluster, controller } = step;
  const base = release.image;
  const plain = { reference: base, base };
  // Failures are caught here so that the step still gives an image. Otherwise every step that needs one would block.
  const outcome = await buildIfNeeded(step, builds, base).catch(outcomeOrThrow);
  const image = (outcome.status ?? cluster.status)?.dependencies?.image;
  if (image) return { ...outcome, value: runnable(step, image) };
  // A new cluster waits for its first build, so that its pods start once.
  const runsPlain =
    outcome.is === 'done' || cluster.status?.completed?.migration || !controller.settings.registry;
  return runsPlain ? { ...outcome, value: plain } : outcome;
}

async function buildIfNeeded(
  step: StepContext,
  builds: Builds | undefined,
  base: string,
): Promise<StepOutcome> {
  const { cluster, controller } = step;
  const { registry } = controller.settings;
  const wanted = cluster.spec.dependencies ?? {};
  const requirements = await requirementsOf(step, wanted);
  if (!wanted.pip?.length && !wanted.deb?.length && !requirements) {
    await builds?.keepOnly(keyOf(cluster.metadata), undefined);
    const outcome = done(dependencyReasons.NoDependencies, 'No extra packages are listed.');
    return { ...outcome, status: { dependencies: undefined } };
  }
  if (builds && registry) return build(step, { builds, registry, wanted, requirements, base });
  return waiting(
    dependencyReasons.NoRegistry,
    'Extra packages can’t be built, because the platform has no registry. Ask the platform admin to set registry.repository in the chart’s values.',
  );
}

async function requirementsOf(
  step: StepContext,
  { requirementsRef }: Dependencies,
): Promise<Requirements | undefined> {
  if (!requirementsRef) return undefined;
  const { name, key } = requirementsRef.configMap;
  const configMap = await step.configMap(name);
  if (!configMap) throw new Halt(missing('ConfigMap', name));
  return readRequirements(configMap, key);
}

interface BuildNeeds {
  builds: Builds;
  registry: RegistrySettings;
  wanted: Dependencies;
  requirements: Requirements | undefined;
  base: string;
}

async function build(
  step: StepContext,
  { builds, registry, wanted, requirements, base }: BuildNeeds,
): Promise<StepOutcome> {
  const { cluster, controller } = step;
  const now = controller.clock.now();
  await applyPullSecret(step, registry);
  const install = await installRequest(wanted, (name) => step.secret(name), requirements);
  const nodes = buildNodes(cluster, controller.placement);
  const repository = repositoryOf(cluster, registry);
  const inputs = digest([base, install.fingerprint, repository]);

  let image = cluster.status?.dependencies?.image;
  let task = builds.succeeded(cluster, inputs);
  let outcome = done(
    dependencyReasons.Built,
    'The extra packages are built into the image that Airflow runs.',
  );
  if (image?.inputs !== inputs || (nodes.architecture ?? image.architecture) !== image.architecture) {
    const publish = await publishRequest(step, registry, { base, tag: inputs });
    task = await builds.run(cluster, inputs, { install, publish, nodes }, (last) => retryAt(last) <= now);
    const result = resultOf(task);
    if (result)
      image = {
        reference: `${repository}@${result.digest}`,
        architecture: result.architecture,
        base,
        inputs,
      };
    else outcome = progressOf(cluster, task, now);
  }
  await builds.keepOnly(keyOf(cluster.metadata), task);
  return { ...outcome, status: { dependencies: { image, build: task && pointerTo(task) } } };
}

function runnable(
  { cluster, controller }: StepContext,
  { reference, base, architecture }: BuiltImage,
): AirflowImage {
  const needsLogin = Boolean(controller.settings.registry?.pullSecretName);
  const spec = {
    nodeSelector: { [architectureLabel]: architecture },
    ...(needsLogin && { imagePullSecrets: [{ name: childName(cluster, 'registry') }] }),
  };
  return { reference, base, part: { spec } };
}

function pointerTo({ metadata, status }: Task): DependenciesStatus['build'] {
  const logKey = isFinished(status?.state) && status?.attached?.length ? status.attachmentKey : undefined;
  return { namespace: metadata.namespace ?? '', task: metadata.name, logKey };
}
