import { z } from 'zod';
import { annotations } from '../../../api/labels.ts';
import type { Event, Pod } from '../../../kube/objects.ts';
import { isServing } from '../../../kube/pod-state.ts';

const forecast = z.record(z.string(), z.int().min(0));
const crowdedMs = 2 * 60_000;

/** Each scheduler forecasts for the whole cluster; see python/plenum_airflow/warm/forecast.py. */
export function forecastFor(queue: string, schedulers: Pod[]): number {
  return Math.max(0, ...schedulers.filter(isServing).map((pod) => forecastOf(pod).get(queue) ?? 0));
}

function forecastOf({ metadata }: Pod): Map<string, number> {
  try {
    return new Map(
      Object.entries(forecast.parse(JSON.parse(metadata.annotations?.[annotations.forecast] ?? '{}'))),
    );
  } catch {
    return new Map();
  }
}

/** Until when forecasts count for nothing, because this FailedScheduling Event shows a pod that needs the nodes' room. */
export function crowdedUntil({ involvedObject, message, series, lastTimestamp, metadata }: Event): number {
  const isWarm = /-task-[a-z0-9]{5}$/.test(involvedObject.name ?? '');
  if (isWarm || !/Insufficient|Too many pods/.test(message ?? '')) return 0;
  return (
    Date.parse(series?.lastObservedTime ?? lastTimestamp ?? metadata.creationTimestamp ?? '') + crowdedMs
  );
}
