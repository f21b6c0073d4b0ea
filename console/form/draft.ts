import { useState } from 'preact/hooks';
import type { ClusterDraft } from '../../src/server/console/protocol.ts';

/** Drafts that were neither saved nor canceled. They survive a visit to another page. */
const unsaved = new Map<string, ClusterDraft>();

addEventListener('beforeunload', (event) => unsaved.size > 0 && event.preventDefault());

interface Drafting {
  draft: ClusterDraft;
  setDraft: (draft: ClusterDraft) => void;
  discard: () => void;
}

export function useDraft(namespace: string, initial: ClusterDraft): Drafting {
  const [key] = useState(initial.base?.uid ?? namespace);
  const [draft, show] = useState(unsaved.get(key) ?? initial);
  return {
    draft,
    setDraft(changed) {
      unsaved.set(key, changed);
      show(changed);
    },
    discard: () => void unsaved.delete(key),
  };
}
