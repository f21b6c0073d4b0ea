import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Schema } from '../../src/api/crd.ts';
import { fieldName, isWithin, type FieldPath, type Violation } from '../../src/validation/finding.ts';

export interface FieldProps {
  label: string;
  schema: Schema;
  path: FieldPath;
  value: unknown;
  /** `undefined` removes the field. */
  onChange: (value: unknown) => void;
  required?: boolean | undefined;
  /** What Kubernetes has stored here. Immutable fields within it are locked. */
  stored?: unknown;
}

export const Form = createContext({
  violations: [] as Violation[],
  /** Values to offer, by the field's full name. */
  suggestions: {} as Record<string, string[]>,
});

/** The violations of a field and of all that is within it. */
export function useViolations(path: FieldPath): Violation[] {
  return useContext(Form).violations.filter((violation) => isWithin(violation.path, path));
}

export const idOf = (path: FieldPath): string => `field-${fieldName(path).replaceAll(/\s/g, '_')}`;
