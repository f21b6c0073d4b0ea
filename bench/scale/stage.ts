import { startControlPlane, type ControlPlane } from '../../test/support/control-plane.ts';
import { simulateTaskPods } from '../../test/support/simulated-tasks.ts';
import { simulateWorkloads } from '../../test/support/simulated-workloads.ts';
import { startOperator, type Operator } from './operator.ts';

export const simulated = 'On a real API server and etcd, with pods simulated and no object store.';

export async function onApiServer<T>(work: (plane: ControlPlane) => Promise<T>): Promise<T> {
  const plane = await startControlPlane({
    values: ['objectStore.bundled.enabled=false', 'publicAccess.domain=airflow.example'],
    // Nothing here would take that plugin's finalizer off a claim.
    flags: ['--disable-admission-plugins=StorageObjectInUseProtection'],
  });
  return work(plane).finally(plane.stop);
}

/** A new API server and operator for each measurement, so that none inherits another's objects or memory. */
export function withOperator<T>(work: (plane: ControlPlane, operator: Operator) => Promise<T>): Promise<T> {
  return onApiServer(async (plane) => {
    const { client } = plane;
    const parts = await Promise.all([
      startOperator(plane),
      simulateWorkloads(client),
      simulateTaskPods(client),
    ]);
    const [operator] = parts;
    return Promise.race([work(plane, operator), operator.died]).finally(() =>
      Promise.all(parts.map((part) => part.stop())),
    );
  });
}

export const numbersBelow = (count: number): Iterable<number> => Array.from({ length: count }).keys();
