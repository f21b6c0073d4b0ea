import { expect, test } from 'vitest';
import { checkConflicts, rulesInForce } from './conflicts.ts';

function policy(name, second, match, nodeSelector, rest = {}) {
  const creationTimestamp = `2030-01-01T00:00:0${second}Z`;
  const { resourceVersion = '1', status } = rest;
  return { metadata: { name, creationTimestamp, resourceVersion }, spec: { match, nodeSelector }, status };
}

const losers = (...policies) =>
  checkConflicts(policies).flatMap(({ policy, conflict }) => (conflict ? [policy.metadata.name] : []));

const team = { labels: { team: 'a' } };

test.for([
  [team, { labels: { tier: 'web' } }, true],
  [team, { annotations: { team: 'b' } }, true],
  [team, { namespaces: ['x'] }, true],
  [{ namespaces: ['x', 'y'] }, { namespaces: ['y'] }, true],
  [{ labels: { constructor: 'a' } }, team, true],
  [team, { labels: { team: 'b' } }, false],
  [{ annotations: { a: '' } }, { annotations: { a: 'b' } }, false],
  [{ namespaces: ['x'] }, { namespaces: ['y'] }, false],
  [{ namespaces: ['kube-system', 'x'] }, { namespaces: ['kube-system', 'y'] }, false],
])('matches %j and %j can meet on one pod: %s', ([a, b, meet]) => {
  expect(losers(policy('new', 2, a, { k: '1' }), policy('old', 1, b, { k: '2' }))).toEqual(
    meet ? ['new'] : [],
  );
});

test('policies that agree, or set different keys, are no conflict', () => {
  expect(losers(policy('a', 1, team, { k: '1', l: '2' }), policy('b', 2, team, { k: '1', m: '3' }))).toEqual(
    [],
  );
});

test('a policy that is not applied blocks no other', () => {
  const [a, b, c] = [{ k: '1' }, { k: '2', l: '1' }, { l: '2' }];
  expect(losers(policy('a', 1, team, a), policy('b', 2, team, b), policy('c', 3, team, c))).toEqual(['b']);
});

test('within one second, the policy in force wins, and otherwise the first written', () => {
  const older = policy('a', 1, team, { k: '1' }, { resourceVersion: '10' });
  const inForce = { resourceVersion: '11', status: { enforcedBy: 'Operator' } };
  expect(losers(older, policy('b', 1, team, { k: '2' }, inForce))).toEqual(['a']);
  expect(losers(older, policy('b', 1, team, { k: '2' }, { resourceVersion: '9' }))).toEqual(['a']);
});

test('rules come in the order of their names, whatever their age', () => {
  const [a, b] = [policy('a', 2, team, { k: '1' }), policy('b', 1, team, { l: '1' })];
  expect(rulesInForce([b, a])).toEqual([a.spec, b.spec]);
});
