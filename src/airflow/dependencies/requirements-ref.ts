import { dagSourcesOf } from '../../api/airflow/dags.ts';
import { requirementsInSource } from '../../api/airflow/dependencies.ts';
import { wasTried } from '../../programs/dag-server/protocol.ts';
import type { DagServerLink } from '../dags/watches.ts';
import type { StepContext } from '../engine/context.ts';
import { Halt, missing, stalled, waiting } from '../engine/outcome.ts';
import { stepReasons } from '../reasons.ts';
import { dependencyReasons } from './reasons.ts';
import { requirementsInConfigMap, requirementsInSnapshot, type Requirements } from './requirements.ts';

export type Reading = () => Promise<Requirements | undefined>;

interface RequirementsFiles {
  /** What Airflow is to have. */
  live: Reading;
  /** What the gate is to check a new revision with. */
  candidate?: { source: string; file: string; hasPassed: boolean; read: Reading } | undefined;
}

/** Finds the file that `requirementsRef` names. */
export async function requirementsOf(
  step: StepContext,
  linkToServer: () => Promise<DagServerLink | undefined>,
): Promise<RequirementsFiles> {
  const { dependencies } = step.cluster.spec;
  const file = requirementsInSource(dependencies);
  if (file) return inSource(step, file, await linkToServer());
  const ref = dependencies?.requirementsRef?.configMap;
  if (!ref) return { live: () => Promise.resolve(undefined) };
  const configMap = await step.configMap(ref.name);
  if (!configMap) throw new Halt(missing('ConfigMap', ref.name));
  return { live: () => requirementsInConfigMap(configMap, ref.key) };
}

function inSource(
  { cluster }: StepContext,
  file: { name: string; path: string },
  link: DagServerLink | undefined,
): RequirementsFiles {
  if (!dagSourcesOf(cluster).some(({ name }) => name === file.name)) {
    const message = `There is no DAG source "${file.name}". Correct requirementsRef.dagSource.name.`;
    throw new Halt(stalled(dependencyReasons.RequirementsNotFound, message));
  }
  const source = link?.status.sources.find(({ name }) => name === file.name);
  if (!link || !source?.version || !wasTried(source)) {
    const message = `Waiting for the DAG server to read ${file.path}.`;
    throw new Halt({ ...waiting(stepReasons.Waiting, message), expected: true });
  }
  const { version, candidate } = source;
  const hasPassed = candidate?.verdict === 'Passed';
  const at = (snapshot: string) => () => requirementsInSnapshot(link, file, snapshot);
  return {
    // Packages reach the components only from a revision that has passed, and before its code does.
    live: at(hasPassed ? candidate.version : version),
    candidate: candidate && { source: file.name, file: file.path, hasPassed, read: at(candidate.version) },
  };
}
