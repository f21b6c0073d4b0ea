import type { Authentication } from '../../api/airflow/authentication.ts';
import type { AirflowCluster } from '../../api/airflow/cluster.ts';
import { fromSecret, literal, type PodPart } from '../pod/base.ts';

export interface LoginSecrets {
  /** Airflow's own login to the directory or provider, and the variables that carry it. */
  credentials: { variable: string; name: string; key: string }[];
  ca: { name: string; key: string } | undefined;
}

const caFolder = '/etc/plenum/login-ca';

export function loginSecrets({ ldap, oidc }: Authentication = {}): LoginSecrets {
  const [ref, keys] = ldap
    ? [ldap.bindSecretRef, { PLENUM_LOGIN_ID: 'username', PLENUM_LOGIN_SECRET: 'password' }]
    : [oidc?.clientSecretRef, { PLENUM_LOGIN_ID: 'client-id', PLENUM_LOGIN_SECRET: 'client-secret' }];
  return {
    credentials: ref
      ? Object.entries(keys).map(([variable, key]) => ({ variable, name: ref.name, key }))
      : [],
    ca: ldap?.tls?.caSecretRef ?? oidc?.caSecretRef,
  };
}

/** Passes `spec.authentication` to plenum_airflow.logins.settings as JSON, so that no user's text becomes code. */
export function loginPart({ spec }: AirflowCluster): PodPart {
  if (!spec.authentication?.ldap && !spec.authentication?.oidc) return {};
  const { credentials, ca } = loginSecrets(spec.authentication);
  const env = [
    literal('PLENUM_LOGIN', JSON.stringify(spec.authentication)),
    ...credentials.map(({ variable, name, key }) => fromSecret(variable, name, key)),
  ];
  if (!ca) return { container: { env } };
  return {
    container: {
      env: [...env, literal('PLENUM_LOGIN_CA_FILE', `${caFolder}/ca.crt`)],
      volumeMounts: [{ name: 'plenum-login-ca', mountPath: caFolder, readOnly: true }],
    },
    spec: {
      volumes: [
        {
          name: 'plenum-login-ca',
          secret: { secretName: ca.name, items: [{ key: ca.key, path: 'ca.crt' }] },
        },
      ],
    },
  };
}
