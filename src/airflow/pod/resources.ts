import type { Workload } from '../../api/airflow/components.ts';
import type { Resources } from '../../kube/objects.ts';
import { parseQuantity } from '../../kube/quantity.ts';

/** Each of the user's requests and limits, over the platform's. A default yields where Kubernetes would refuse the pair. */
export function layeredResources(
  defaults: Workload['resources'] = {},
  own: Workload['resources'] = {},
): Resources {
  const requests = { ...defaults.requests, ...own.requests };
  const limits = { ...defaults.limits, ...own.limits };
  for (const [name, limit] of Object.entries(limits)) {
    const request = requests[name];
    if (request === undefined || parseQuantity(request) <= parseQuantity(limit)) continue;
    if (own.requests?.[name] === undefined) requests[name] = limit;
    else if (own.limits?.[name] === undefined) limits[name] = request;
  }
  const filled = Object.entries({ requests, limits }).filter(
    ([, amounts]) => Object.keys(amounts).length > 0,
  );
  return Object.fromEntries(filled);
}
