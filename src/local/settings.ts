export interface Settings {
  apiPort: number;
  ingressPort: number;
  /** Whether pods can reach the outside. */
  online: boolean;
}

export const portVariables = { apiPort: 'PLENUM_API_PORT', ingressPort: 'PLENUM_INGRESS_PORT' } as const;

const defaults: Settings = { apiPort: 16443, ingressPort: 8443, online: false };

/** Settings that the caller omits keep the running cluster's values, so that a plain `up` restarts nothing. */
export function chooseSettings(
  env: NodeJS.ProcessEnv,
  online: boolean | undefined,
  running = defaults,
): Settings {
  const port = (name: keyof typeof portVariables) => {
    const value = env[portVariables[name]];
    if (!value) return running[name];
    if (/^[1-9]\d*$/.test(value) && Number(value) <= 65535) return Number(value);
    throw new Error(`${portVariables[name]} must be a port from 1 to 65535, not "${value}".`);
  };
  return { apiPort: port('apiPort'), ingressPort: port('ingressPort'), online: online ?? running.online };
}
