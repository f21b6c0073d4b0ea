// Brings out races that otherwise only a busy machine shows: requests, answers and watches stall at random.
import { setTimeout } from 'node:timers/promises';
import { KubeClient } from '../../src/kube/client.ts';
import { Transport } from '../../src/kube/transport.ts';

const longestStallMs = Number(process.env.PLENUM_LAG_MS);
const calmUntil = new WeakMap<object, number>();

/** Each stall is followed by an equally long time without one, so a long series takes at most twice as long. */
async function mayStall(lane: object, chance: number): Promise<void> {
  if (Date.now() < (calmUntil.get(lane) ?? 0) || Math.random() > chance) return;
  const ms = Math.random() * longestStallMs;
  calmUntil.set(lane, Date.now() + 2 * ms);
  await setTimeout(ms);
}

const send = Reflect.get(Transport.prototype, 'send');
Transport.prototype.send = async function (request) {
  await mayStall(this, 0.1);
  const response = await send.call(this, request);
  await mayStall(this, 0.1);
  return response;
};

const watch = Reflect.get(KubeClient.prototype, 'watch');
KubeClient.prototype.watch = async function* (...args) {
  const events = watch.apply(this, args);
  for await (const event of events) {
    await mayStall(events, 0.3);
    yield event;
  }
};
