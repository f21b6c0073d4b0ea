import { expect, test } from 'vitest';
import { layeredResources } from './resources.ts';

const defaults = { requests: { cpu: '250m', memory: '512Mi' }, limits: { memory: '2Gi' } };

test.each([
  [undefined, defaults],
  [{ limits: { memory: '4Gi' } }, { ...defaults, limits: { memory: '4Gi' } }],
  [{ requests: { cpu: 1 } }, { ...defaults, requests: { cpu: 1, memory: '512Mi' } }],
  [
    { limits: { cpu: '100m', memory: '300Mi' } },
    { requests: { cpu: '100m', memory: '300Mi' }, limits: { cpu: '100m', memory: '300Mi' } },
  ],
  [{ requests: { memory: '8Gi' } }, { requests: { cpu: '250m', memory: '8Gi' }, limits: { memory: '8Gi' } }],
])('%j over the defaults gives %j', (own, expected) => {
  expect(layeredResources(defaults, own)).toEqual(expected);
});
