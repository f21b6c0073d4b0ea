import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inLineOrder } from './line-order.ts';
import type { Verdict } from './model.ts';

test('the order is that of one stable sort by priority and age', () =>
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.integer({ min: -2, max: 11 }), fc.nat(5)), { size: 'large' }),
      (pairs) => {
        const places = pairs.map(
          ([priority, arrival], index) => ({ priority, task: { name: `t${index}`, arrival } }) as Verdict,
        );
        expect(inLineOrder(places)).toEqual(
          places.toSorted((a, b) => b.priority - a.priority || a.task.arrival - b.task.arrival),
        );
      },
    ),
  ));
