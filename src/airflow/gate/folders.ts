// `plenum dags check` leaves a folder in ConfigMaps, and asks with an annotation. This carries it to the DAG server.
import { createHash } from 'node:crypto';
import { airflowClusters, type AirflowClusterStatus } from '../../api/airflow/cluster.ts';
import {
  folderCheckKey,
  folderCheckPart,
  folderCheckPrefix,
  folderCheckRequest,
  type CheckResult,
  type FolderCheckRequest,
} from '../../api/airflow/gate.ts';
import { parseJson } from '../../kube/json.ts';
import type { Ref } from '../../kube/objects.ts';
import { configMaps } from '../../kube/resources.ts';
import type { DagServerLink } from '../dags/watches.ts';
import type { StepContext } from '../engine/context.ts';

/** For the requests of a CLI that was killed. */
const expiryMs = 3_600_000;

export interface FolderChecks {
  /** The ids of those that have no result yet. */
  open: string[];
  results: AirflowClusterStatus['folderChecks'];
  dueAt: number;
}

export async function relayFolderChecks(step: StepContext, link: DagServerLink): Promise<FolderChecks> {
  const { cluster, controller } = step;
  const { client, clock } = controller;
  const checks: FolderChecks = { open: [], results: undefined, dueAt: Infinity };
  for (const [annotation, value] of Object.entries(cluster.metadata.annotations ?? {})) {
    const request = annotation.startsWith(folderCheckPrefix) && parseJson(value, folderCheckRequest);
    if (!request) continue;
    const id = annotation.slice(folderCheckPrefix.length);
    const parts = Array.from({ length: request.parts }, (_, index) => ({
      namespace: cluster.metadata.namespace,
      name: folderCheckPart(cluster.metadata.name, id, index),
    }));
    const removeParts = () => Promise.all(parts.map((part) => client.delete(configMaps, part)));
    const expiresAt = Date.parse(request.at) + expiryMs;
    if (clock.now() >= expiresAt) {
      await removeParts();
      await client.patch(airflowClusters, cluster.metadata, {
        metadata: { annotations: { [annotation]: null } },
      });
      continue;
    }
    checks.dueAt = Math.min(checks.dueAt, expiresAt);
    const stored = cluster.status?.folderChecks?.find((each) => each.id === id);
    const result = stored ?? (await resultOf(step, link, id, request, parts));
    if (result && !stored) await removeParts();
    if (result) (checks.results ??= []).push({ id, ...result });
    else checks.open.push(id);
  }
  return checks;
}

/** Uploads the folder if the server doesn't know of it, as after its restart. */
async function resultOf(
  { controller }: StepContext,
  link: DagServerLink,
  id: string,
  { source, sha256 }: FolderCheckRequest,
  parts: Ref[],
): Promise<CheckResult | undefined> {
  const { sources, gate } = link.status;
  const result = gate?.folderResults.find((each) => each.id === id);
  if (result || gate?.pending.some((each) => each.id === id)) return result;
  if (!sources.some(({ name }) => name === source))
    return refusal(`The DAG server has no source "${source}".`);

  const found = await Promise.all(parts.map((part) => controller.client.get(configMaps, part)));
  const packed = Buffer.concat(
    found.map((part) => Buffer.from(part?.binaryData?.[folderCheckKey] ?? '', 'base64')),
  );
  if (createHash('sha256').update(packed).digest('hex') !== sha256)
    return refusal('The ConfigMaps that carry the folder were changed or deleted. Run the check again.');
  await link.uploadFolder(source, id, packed);
  return undefined;
}

function refusal(message: string): CheckResult {
  return { problems: [{ message }], problemCount: 1 };
}
