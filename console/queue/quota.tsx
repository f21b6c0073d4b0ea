import type { VNode } from 'preact';
import type { QuotaRow } from '../../src/server/console/protocol.ts';
import { useLive } from '../data/live.ts';
import { byteSize, numeral } from '../ui/format.ts';
import { Meter } from '../ui/tone.tsx';

export function Quota({ namespace }: { namespace: string }): VNode {
  const { value: quotas, problem } = useLive({ topic: 'quotas', namespace });
  const none =
    quotas?.length === 0 && 'This namespace has no ResourceQuota, so only the nodes limit what runs.';
  // The page is useful without the quota, so an error here takes only one line.
  const note = problem?.message ?? (quotas ? none : 'Loading…');
  return (
    <section class="panel quota" aria-label="Quota in use">
      <h2>Quota</h2>
      {note ? (
        <p class="muted">{note}</p>
      ) : (
        quotas?.flatMap(({ name, lines }) =>
          lines.map((line) => (
            <Use key={`${name}/${line.resource}`} quota={quotas.length > 1 && name} {...line} />
          )),
        )
      )}
    </section>
  );
}

function Use({ quota, resource, used, hard }: QuotaRow['lines'][number] & { quota: string | false }): VNode {
  const amount = /(memory|storage)$|hugepages/.test(resource) ? byteSize : numeral;
  const share = hard > 0 ? used / hard : 1;
  const label = quota ? `${quota}: ${resource}` : resource;
  return (
    <div>
      <div class="spread">
        <span class="clipped" title={label}>
          {label}
        </span>
        <span class="muted">{`${amount(used)} of ${amount(hard)}`}</span>
      </div>
      <Meter label={label} share={share} tone={share >= 0.9 ? 'warn' : 'busy'} />
    </div>
  );
}
