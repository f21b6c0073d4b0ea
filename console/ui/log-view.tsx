import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { pause, type Call } from '../../src/client/http.ts';
import { refusalFrom, request, type Remote } from '../data/requests.ts';
import { numeral } from './format.ts';
import { LogTail } from './log-tail.ts';
import { Loaded } from './states.tsx';

const visible = signal(!document.hidden);
document.addEventListener('visibilitychange', () => (visible.value = !document.hidden));

const redrawMs = 100;
const retryMs = 2000;

interface Props {
  path: string;
  query: Call['query'];
  /** Its container still runs. */
  live: boolean;
}

/** Give it a new `key` for another log. */
export function LogView(props: Props): VNode {
  return <Loaded remote={useLog(props)}>{(tail) => <Lines tail={tail} live={props.live} />}</Loaded>;
}

function Lines({ tail, live }: { tail: LogTail; live: boolean }): VNode {
  const box = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (atEnd.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  });
  const onScroll = ({
    currentTarget: { scrollHeight, scrollTop, clientHeight },
  }: {
    currentTarget: Element;
  }) => (atEnd.current = scrollHeight - scrollTop - clientHeight < 24);
  const blocks = tail.blocks();
  return (
    <pre ref={box} class="log" tabIndex={0} aria-label="Log" onScroll={onScroll}>
      {tail.dropped > 0 && <i>The first {numeral(tail.dropped)} lines are left out.</i>}
      {blocks.length === 0 && <i>{live ? 'Nothing has been written yet.' : 'The log is empty.'}</i>}
      {blocks.map(({ key, text }) => (
        <span key={key}>{text}</span>
      ))}
    </pre>
  );
}

function useLog({ path, query, live }: Props): Remote<LogTail> {
  const [remote, setRemote] = useState<Remote<LogTail>>({});
  // Browsers allow six open requests for all tabs together, so a hidden tab stops following.
  const follow = live && visible.value;
  useEffect(() => {
    const ended = new AbortController();
    const show = (change: Remote<LogTail>) =>
      ended.signal.aborted || setRemote((old) => ({ ...old, ...change }));
    void (async () => {
      while (!ended.signal.aborted) {
        try {
          const response = await request(path, { query: { ...query, follow }, signal: ended.signal });
          await readLog(response, (value) => show({ value, problem: undefined }));
          if (!follow) return;
        } catch (error) {
          const problem = refusalFrom(error);
          if (problem.reason !== 'NotStarted') show({ problem });
        }
        await pause(retryMs);
      }
    })();
    return () => ended.abort();
  }, [follow]);
  return remote;
}

async function readLog({ body }: Response, show: (tail: LogTail) => void): Promise<void> {
  const tail = new LogTail();
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let changed = true;
  const redraw = setInterval(() => {
    if (changed) show(tail);
    changed = false;
  }, redrawMs);
  try {
    for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
      tail.append(chunk.value);
      changed = true;
    }
    show(tail);
  } finally {
    clearInterval(redraw);
  }
}
