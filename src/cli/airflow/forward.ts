import { childName, ports } from '../../airflow/names.ts';
import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { forwardPort, podBehind, type PodPort } from '../../kube/port-forward.ts';
import { dagServerPort } from '../../programs/dag-server/protocol.ts';
import type { Session } from '../session.ts';
import { Outage } from '../wait.ts';
import { commandFor, seeStatus } from './cluster.ts';

export interface ServicePort {
  namespace: string | undefined;
  name: string;
  port: number;
  /** What to say when no pod behind it is ready. */
  unavailable: Outage;
}

export interface Forwarding {
  localPort?: number | undefined;
  onError: (error: unknown) => void;
}

/** Returns a loopback address for the Service, which lasts as long as the session. */
export async function forwardService(
  session: Session,
  service: ServicePort,
  options: Forwarding,
): Promise<string> {
  const { connection } = await session.kubernetes();
  const target = () => readyPod(session, service);
  const { port, close } = await forwardPort(connection, { target, ...options });
  session.onClose(close);
  return `http://127.0.0.1:${port}`;
}

export async function readyPod(session: Session, service: ServicePort): Promise<PodPort> {
  const { client } = await session.kubernetes();
  const found = await podBehind(client, service, service.port);
  if (!found) throw service.unavailable;
  return found;
}

export function apiServerOf(cluster: AirflowCluster): ServicePort {
  const { namespace, name } = cluster.metadata;
  const unavailable =
    pauseOf(cluster) ?? new Outage(`${name} has no API server that is ready.`, seeStatus(cluster));
  return { namespace, name: childName(cluster, 'api-server'), port: ports.apiServer, unavailable };
}

export function dagServerOf(cluster: AirflowCluster): ServicePort {
  const { namespace, name } = cluster.metadata;
  const unavailable =
    pauseOf(cluster) ?? new Outage(`${name} has no DAG server that is ready.`, seeStatus(cluster));
  return { namespace, name: childName(cluster, 'dag-server'), port: dagServerPort, unavailable };
}

export function requireUnpaused(cluster: AirflowCluster): void {
  const pause = pauseOf(cluster);
  if (pause) throw pause;
}

function pauseOf(cluster: AirflowCluster): Outage | undefined {
  if (cluster.status?.phase !== 'Paused') return undefined;
  return new Outage(
    `${cluster.metadata.name} is paused.`,
    `Start it with \`${commandFor(cluster, 'resume')}\`.`,
  );
}
