import { defineReasons } from '../../api/reason.ts';

/** Of the condition `SecuritySecretsReady`. */
export const keyReasons = defineReasons({
  KeysReady: { meaning: 'The signing keys and the fernet key exist' },
  FernetKeyLost: {
    meaning: 'The Secret with the fernet key was deleted',
    remedy: 'Restore it, for instance from a backup',
  },
  InvalidFernetKey: {
    meaning: "The Secret's value is not a fernet key",
    remedy: 'Store 32 bytes in base64, or several such keys with commas between',
  },
});
