import type { VNode } from 'preact';
import { Mark } from '../ui/tone.tsx';

interface Props {
  label: string;
  title: string;
  children: string;
}

/** A traceback or a test's output, exactly as it was written. */
export function FileError({ label, title, children }: Props): VNode {
  return (
    <div class="file-error">
      <strong>
        <Mark tone="bad" label={label} /> {title}
      </strong>
      <pre class="code" tabIndex={0}>
        {children.trimEnd()}
      </pre>
    </div>
  );
}
