import { z } from 'zod';
import { intOrString, keyRef } from '../fields.ts';
import { keyedBy, validated } from '../rules.ts';

// What Airflow keeps in its database, declared in the spec instead.

const connection = z.strictObject({
  id: z
    .string()
    .max(250)
    .regex(/^[-\w#!().:/]+$/, 'must hold only letters, digits and - _ # ! ( ) . : /')
    .describe('The id that DAGs use.'),
  secretRef: keyRef.describe('The connection, as a URI or as JSON.'),
});

export const connections = z.array(connection).max(500).meta(keyedBy('id'));

export const variables = z.record(z.string(), intOrString).meta({
  maxProperties: 500,
  ...validated({
    rule: 'self.all(name, name.size() > 0 && name.size() <= 250)',
    message: 'a variable’s name has 1 to 250 characters',
  }),
});

const pool = z.strictObject({
  name: z.string().min(1).max(256).describe('The name that tasks use. `default_pool` may be resized.'),
  slots: z
    .int()
    .min(-1)
    .max(2 ** 31 - 1)
    .describe('How many tasks may run at once; -1 for no limit.'),
  includeDeferred: z.boolean().default(false).describe('Whether deferred tasks keep their slots.'),
});

export const pools = z.array(pool).max(500).meta(keyedBy('name'));

const user = z.strictObject({
  username: z
    .string()
    .max(256)
    .regex(/^[a-z0-9][-a-z0-9_.@+]*$/, 'must hold only lower-case letters, digits and - _ . @ +')
    .describe('The name to log in with. Airflow takes it in any case.'),
  role: z
    .string()
    .min(1)
    .max(64)
    .describe('`Admin`, `Op`, `User`, `Viewer`, or a role that an admin has made.'),
  passwordSecretRef: keyRef.describe('The password. A line break at its end is left out.'),
});

export const users = z.array(user).max(100).meta(keyedBy('username'));
