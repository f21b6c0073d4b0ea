import type { z } from 'zod';
import type { Rule } from './rules.ts';

export const group = 'plenum.dev';
export const version = 'v1alpha1';
export const apiVersion = `${group}/${version}`;

export interface ObjectMeta {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: { apiVersion: string; kind: string; name: string; uid: string; controller?: boolean }[];
}

/** A stored object of one of our kinds. The API server has filled in its defaults. */
export interface CustomResource<Spec, Status> {
  apiVersion?: string;
  kind?: string;
  metadata: ObjectMeta;
  spec: Spec;
  status?: Status;
}

export interface Column {
  name: string;
  type: 'string' | 'integer' | 'boolean' | 'date';
  jsonPath: string;
  /** 1 shows it only with `-o wide`. */
  priority?: 1;
}

export interface KindDefinition<Spec extends z.ZodType = z.ZodType, Status extends z.ZodType = z.ZodType> {
  kind: string;
  plural: string;
  shortNames: string[];
  scope: 'Namespaced' | 'Cluster';
  description: string;
  /** Age is added. */
  columns: Column[];
  spec: Spec;
  status: Status;
  /** Rules on the whole object. Only these can read its name. */
  rules?: Rule[];
  /** Limits on the name. CEL needs `maxLength` to bound the cost of a rule that reads it. */
  name?: { maxLength: number };
  /** For a spec that has no required field, and yet can't be empty. */
  specRequired?: true;
}

/** A kind's one definition. It yields the CRD, the reference and the types, and the Kubernetes client takes it as a resource. */
export interface Kind<
  Spec extends z.ZodType = z.ZodType,
  Status extends z.ZodType = z.ZodType,
> extends KindDefinition<Spec, Status> {
  apiVersion: string;
  /** Never set: it only carries the type. */
  object?: CustomResource<z.output<Spec>, z.output<Status>>;
}

export type ObjectOf<K extends Kind> = NonNullable<K['object']>;

export function defineKind<Spec extends z.ZodType, Status extends z.ZodType>(
  definition: KindDefinition<Spec, Status>,
): Kind<Spec, Status> {
  return { ...definition, apiVersion };
}

export const readyColumn: Column = {
  name: 'Ready',
  type: 'string',
  jsonPath: '.status.conditions[?(@.type=="Ready")].status',
};
