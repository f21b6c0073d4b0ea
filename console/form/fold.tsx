import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { isWithin, type FieldPath } from '../../src/validation/finding.ts';
import { useViolations } from './context.ts';

interface Props {
  summary: ComponentChildren;
  /** The fields in it. It opens when one of them is at fault. */
  paths: FieldPath[];
  startsOpen: boolean;
  id?: string;
  class?: string;
  children: ComponentChildren;
}

/** Its content is built when it first opens, and kept from then on. */
export function Fold({ summary, paths, startsOpen, id, class: look = '', children }: Props): VNode {
  const [open, setOpen] = useState(startsOpen);
  const [built, setBuilt] = useState(startsOpen);
  const show = (shown: boolean) => {
    setOpen(shown);
    setBuilt(built || shown);
  };
  const atFault = useViolations([]).some((violation) => paths.some((path) => isWithin(violation.path, path)));
  useEffect(() => {
    if (atFault) show(true);
  }, [atFault]);
  return (
    <details
      id={id}
      class={`fold ${look}`}
      open={open}
      onToggle={({ currentTarget }) => show(currentTarget.open)}
      // Open on an invalid input, because the browser can focus only a visible one.
      onInvalidCapture={({ currentTarget }) => (currentTarget.open = true)}
    >
      <summary>{summary}</summary>
      {built && <div class="fields">{children}</div>}
    </details>
  );
}
