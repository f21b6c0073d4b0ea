import type { ComponentChildren, VNode } from 'preact';
import type { Refusal } from '../../src/server/console/protocol.ts';
import type { Remote } from '../data/requests.ts';
import { Icon, type IconName } from './icon.tsx';
import { Notice } from './notice.tsx';
import { Prose } from './prose.tsx';

interface EmptyProps {
  icon: IconName;
  title: string;
  children: string;
  action?: ComponentChildren;
}

export function Empty({ icon, title, children, action }: EmptyProps): VNode {
  return (
    <div class="empty">
      <span class="emblem">
        <Icon name={icon} />
      </span>
      <strong>{title}</strong>
      <p>
        <Prose>{children}</Prose>
      </p>
      {action}
    </div>
  );
}

export function Missing({ noun, namespace, name }: { noun: string; namespace: string; name: string }): VNode {
  return (
    <Empty icon="search" title={`There is no such ${noun}`}>
      {`The namespace ${namespace} has none named ${name}. It may have been deleted.`}
    </Empty>
  );
}

export const headlineOf = ({ status }: Refusal): string =>
  status === 403 ? 'Not allowed' : status === 401 ? 'Signed out' : 'That did not work';

export function Refused({ refusal }: { refusal: Refusal }): VNode {
  return (
    <Notice tone="bad" title={headlineOf(refusal)}>
      {refusal.message}
    </Notice>
  );
}

interface LoadedProps<T> {
  remote: Remote<T>;
  children: (value: T) => ComponentChildren;
}

/** Shows the data once it has loaded, and until then a loading state or the error. */
export function Loaded<T>({ remote: { value, problem }, children }: LoadedProps<T>): VNode {
  if (value !== undefined) {
    return (
      <>
        {problem && (
          <Notice tone="warn" title="This may be out of date">
            {problem.message}
          </Notice>
        )}
        {children(value)}
      </>
    );
  }
  if (problem) {
    return (
      <div role="alert">
        <Empty icon={problem.status === 403 ? 'lock' : 'alert'} title={headlineOf(problem)}>
          {problem.message}
        </Empty>
      </div>
    );
  }
  return (
    <div class="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}
