/** A CEL rule, which the API server checks on every write. */
export interface Rule {
  rule: string;
  message?: string;
  messageExpression?: string;
  /** The field to blame, relative to `self`. */
  fieldPath?: string;
}

/** For `.meta()`. Call it last: `.extend()` drops it, and a second call replaces it. */
export function validated(...rules: (Rule | Rule[])[]): { 'x-kubernetes-validations': Rule[] } {
  return { 'x-kubernetes-validations': rules.flat() };
}

/** Goes on the parent, because a rule on the field itself doesn't run when the field is added or removed. */
export function immutable(...fields: string[]): Rule[] {
  return fields.map((field) => ({
    rule: `has(self.${field}) ? has(oldSelf.${field}) && self.${field} == oldSelf.${field} : !has(oldSelf.${field})`,
    message: `${field} can't be changed, added or removed once the resource exists`,
    fieldPath: `.${field}`,
  }));
}

/** Each value of `field` has its own block, and no other block may be present. */
export function blockPerChoice(
  field: string,
  blocks: Record<string, { block: string; optional?: true }>,
): Rule[] {
  return Object.entries(blocks).flatMap(([choice, { block, optional }]) => {
    const only = {
      rule: `self.${field} == '${choice}' || !has(self.${block})`,
      message: `the ${block} block is only for ${field}: ${choice}; remove it or change ${field}`,
    };
    const needed = {
      rule: `self.${field} != '${choice}' || has(self.${block})`,
      message: `${field}: ${choice} needs the ${block} block`,
    };
    return optional ? [only] : [needed, only];
  });
}

/** For `.meta()`: a list whose items are told apart by one field, so that none is there twice and each merges by itself. */
export function keyedBy(field: string): Record<string, unknown> {
  return { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': [field] };
}
