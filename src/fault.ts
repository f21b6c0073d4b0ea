import { defineReasons, type Reason, type ReasonText } from './api/reason.ts';

interface Persistence {
  /** It may pass by itself. Otherwise it stays until someone changes something. */
  transient?: boolean;
}

export type FaultReason<Name extends string = string> = Reason<Name> & Persistence;

/** `defineReasons`, for reasons that also say whether they are transient. */
export const defineFaultReasons: <const Table extends Record<string, ReasonText & Persistence>>(
  table: Table,
) => { [Name in keyof Table & string]: FaultReason<Name> } = defineReasons;

/**
 * A failure that is fit for a status condition: the message names the cause and the remedy, holds no
 * secret, and reads the same at every attempt.
 */
export class Fault extends Error {
  override name = 'Fault';
  readonly reason: FaultReason;
  readonly needsPerson: boolean;

  constructor(reason: FaultReason, message: string, options?: ErrorOptions) {
    super(message, options);
    this.reason = reason;
    this.needsPerson = !reason.transient;
  }
}

export function isFault(error: unknown, reason?: Reason): error is Fault {
  return error instanceof Fault && (!reason || error.reason === reason);
}
