import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { startControllers } from '../../src/programs/operator/controllers.ts';
import { systemClock } from '../../src/kube/clock.ts';
import { collect } from '../../src/programs/collector/collect.ts';
import { startPlatform } from '../api/airflow-fixture.ts';
import { eventually } from '../support/eventually.ts';
import { faultyProxy } from '../support/faulty-proxy.ts';
import { simulateTaskPods } from '../support/simulated-tasks.ts';

/** An API server with simulated pods, for one test. The whole operator reaches it through a proxy that can fail. */
export async function setStage() {
  const platform = await startPlatform(
    // Nothing here would take that plugin's finalizer off a claim.
    ['--disable-admission-plugins=StorageObjectInUseProtection'],
    ['objectStore.bundled.enabled=false', 'publicAccess.domain=airflow.example'],
  );
  const { plane, workloads } = platform;
  const { client } = plane;
  const taskPods = await simulateTaskPods(client, async ({ metadata, spec }) => {
    const order = spec.containers[0].args?.at(-1);
    if (order?.startsWith('{')) await playPipe(client, JSON.parse(order));
    return metadata.name.startsWith('flaky-') && metadata.name.endsWith('-1') ? 1 : 0;
  });
  const proxy = await faultyProxy(plane.operatorConnection);
  onTestFinished(() => Promise.all([taskPods.stop(), platform.stop()]).then(() => {}));

  const isWrite = ({ method, path }) => method !== 'GET' && !path.endsWith('/events');
  const describe = ({ method, path }) => `${method} ${path}`;
  const stage = {
    platform,
    client,
    proxy,
    taskPods,
    writes: () => proxy.requests.filter(isWrite),
    async startOperator() {
      await platform.operator?.stop();
      proxy.mend();
      proxy.beforeAnswer = async () => {};
      platform.operator = await plane.runControllers(
        (runtime, settings) => startControllers(runtime, settings, workloads.podClients),
        { through: proxy.connection, level: 'silent' },
      );
    },

    /**
     * Runs `act`. The operator dies once its write of that number has landed, without hearing the answer, and another
     * starts. Says whether that came to pass.
     */
    async withCrashAfter(number: number, act: () => Promise<unknown>, atCrash = async () => {}) {
      const { promise: crashed, resolve: crash } = withResolvers();
      let [sent, fatal] = [0, undefined];
      proxy.intercept = (request, response) => {
        if (fatal) return response.destroy();
        if (isWrite(request) && ++sent === number) fatal = request;
        return false;
      };
      proxy.beforeAnswer = async (request, response) => {
        if (request !== fatal) return;
        response.destroy();
        crash();
      };
      const acting = act();
      await Promise.race([crashed, acting]);
      if (!fatal) return (proxy.mend(), false);
      await crashed;
      proxy.cut();
      await platform.operator.stop();
      await atCrash();
      await Promise.all([stage.startOperator(), acting]);
      return true;
    },

    /** Runs `act`. The operator's write of that number lands, but its answer is lost. Says whether that came to pass. */
    async withAnswerLost(number: number, act: () => Promise<unknown>, atLoss = async () => {}) {
      let answers = 0;
      let losing: Promise<unknown> | undefined;
      proxy.beforeAnswer = async (request, response) => {
        if (!isWrite(request) || ++answers !== number) return;
        // Meanwhile the operator's watches bring it news of a write that it will take for failed.
        losing = atLoss().then(() => client.request({ path: '/version' }));
        await losing;
        response.destroy();
      };
      await act();
      proxy.beforeAnswer = async () => {};
      return Boolean(await losing);
    },

    /** A new operator reconciles everything, and must find nothing to write. */
    async expectSettled() {
      let waitingFor;
      const writesAfterRestart = async () => {
        waitingFor = 'the old operator to be idle';
        await platform.operator.runtime.idle();
        const before = stage.writes().length;
        waitingFor = 'the restart';
        await stage.startOperator();
        waitingFor = 'the new operator to be idle';
        await platform.operator.runtime.idle();
        return stage.writes().slice(before).map(describe);
      };
      await eventually(async () => expect(await writesAfterRestart()).toEqual([]), { seconds: 60 }).catch(
        (cause) => {
          const requests = proxy.requests.slice(-20).map(describe).join('\n');
          throw new Error(`Not settled, and waiting for ${waitingFor}. The last requests:\n${requests}`, {
            cause,
          });
        },
      );
    },
  };
  await stage.startOperator();
  return stage;
}

/** The pipe's container writes its file, and the real collector stores it. */
async function playPipe(client, order) {
  const root = await mkdtemp(join(tmpdir(), 'plenum-pipe-'));
  const path = order.path.replace('/shared', root);
  await writeFile(path, 'made');
  await collect({ ...order, path }, { client, clock: systemClock, root });
  await rm(root, { recursive: true });
}

function withResolvers() {
  let resolve;
  const promise = new Promise((settle) => (resolve = settle));
  return { promise, resolve };
}
