import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Icon, type IconName } from './icon.tsx';
import { announce, announceFailure } from './toasts.tsx';

interface ActionProps {
  icon: IconName;
  children: string;
  run: () => Promise<unknown>;
  /** What to say once it has worked. */
  success?: string;
  /** What it asked for is still under way. */
  pending?: boolean;
  class?: string;
}

/** A button that sends one request at a time, and shows any error. */
export function Action({ icon, children, run, success, pending, class: look = '' }: ActionProps): VNode {
  const [asking, setAsking] = useState(false);
  const press = () => {
    if (asking) return;
    setAsking(true);
    void run()
      .then(() => success && announce(success), announceFailure)
      .finally(() => setAsking(false));
  };
  return (
    <button type="button" class={`button ${look}`} aria-busy={asking || pending} onClick={press}>
      <Icon name={asking || pending ? 'busy' : icon} />
      {children}
    </button>
  );
}

export function Copy({ text, what, children }: { text: string; what: string; children?: string }): VNode {
  const copy = () =>
    void navigator.clipboard.writeText(text).then(
      () => announce(`Copied ${what}`),
      () => announce('The browser keeps its clipboard closed; select the text instead'),
    );
  return (
    <button type="button" class="button plain" aria-label={`Copy ${what}`} onClick={copy}>
      <Icon name="copy" />
      {children}
    </button>
  );
}

export function Command({ children }: { children: string }): VNode {
  return (
    <span class="command">
      <code>{children}</code>
      <Copy text={children} what="the command" />
    </span>
  );
}
