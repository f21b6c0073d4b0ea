import { completeSecret, randomToken } from '../children/generated-secret.ts';
import type { StepContext } from '../engine/context.ts';
import { done, type StepOutcome } from '../engine/outcome.ts';
import { childMetadata } from '../names.ts';
import { ensureFernetKey } from './fernet-key.ts';
import { handoverKeys } from './handover-keys.ts';
import { keyReasons } from './reasons.ts';

export interface Tokens {
  dagControl: string;
  jwtSecret: string;
}

/** The keys that Airflow's parts share. A lost signing key is generated again, which restarts pods. A lost fernet key is not. */
export async function keys(step: StepContext): Promise<StepOutcome<Tokens>> {
  const { cluster } = step;
  const signing = await completeSecret(step, childMetadata(cluster, 'keys', 'config'), (present) => ({
    'jwt-secret': present('jwt-secret') ?? randomToken(64),
    'api-secret-key': present('api-secret-key') ?? randomToken(64),
    'dag-read-token': present('dag-read-token') ?? randomToken(32),
    'dag-control-token': present('dag-control-token') ?? randomToken(32),
    'dag-gate-token': present('dag-gate-token') ?? randomToken(32),
    ...handoverKeys(present('handover-key')),
  }));

  const problem = await ensureFernetKey(step);
  if (problem) return problem;
  return {
    ...done(keyReasons.KeysReady, 'The signing keys and the fernet key exist.'),
    value: { dagControl: signing['dag-control-token'], jwtSecret: signing['jwt-secret'] },
    status: { completed: { fernetKey: true } },
  };
}
