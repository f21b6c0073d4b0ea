import { stringify, type ScalarTag, type Tags } from 'yaml';
import { kubectlScalars } from './scalars.ts';

const mergeKey: ScalarTag = { tag: 'tag:yaml.org,2002:merge', default: true, test: /^<<$/, resolve: String };

/** The library's own merge tag would write the text `<<` without quotes. */
const withoutMerge = (tags: Tags): Tags =>
  tags.filter((tag) => typeof tag === 'string' || tag.tag !== mergeKey.tag);

/** Quotes any text that kubectl, or another reader of YAML 1.1, would take for something else. */
export function toYaml(data: unknown): string {
  return stringify(data, {
    version: '1.1',
    merge: false,
    customTags: withoutMerge,
    compat: [...kubectlScalars, mergeKey],
    aliasDuplicateObjects: false,
    lineWidth: 0,
  });
}
