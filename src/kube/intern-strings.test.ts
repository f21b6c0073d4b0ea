import { expect, test } from 'vitest';
import { internStrings } from './intern-strings.ts';

test('changes no value, whatever the text looks like as a property name', () => {
  const texts = [
    '4294967294',
    '12345678901234567890',
    '__defineGetter__',
    'größer 🙂 \ud800'.repeat(5000),
    '',
  ];
  const json = `{"__proto__":"an own field, not a prototype","list":${JSON.stringify(texts)},"no":null,"one":1}`;
  expect(JSON.stringify(internStrings(JSON.parse(json)))).toBe(json);
});
