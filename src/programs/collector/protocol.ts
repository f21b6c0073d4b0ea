import type { KubeObject } from '../../kube/objects.ts';
import { configMaps, secrets } from '../../kube/resources.ts';

export const outputResources = { Secret: secrets, ConfigMap: configMaps };

export type OutputKind = keyof typeof outputResources;

/** What the operator tells the collector, as its one argument. */
export interface CollectRequest {
  path: string;
  format: 'files' | 'variables';
  /** The object to create, without its data. */
  object: KubeObject & { kind: OutputKind; type?: string | undefined };
}
