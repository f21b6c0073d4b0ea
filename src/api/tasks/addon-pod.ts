// What an addon finds in its pod. The queue provides it, and programs that run as addons rely on it.

/** A volume that all of the pod's containers mount. */
export const sharedPath = '/shared';

/** The variables that `main` is given. */
export const addonEnv = {
  apiUrl: 'PLENUM_API_URL',
  task: 'PLENUM_TASK',
  namespace: 'PLENUM_NAMESPACE',
  tokenFile: 'PLENUM_TOKEN_FILE',
} as const;
