import { defineReasons } from '../../api/reason.ts';

/** Of the conditions `AuthSecretsReady` and `InitialUserReady`. */
export const loginReasons = defineReasons({
  AdminSecretReady: { meaning: "The admin's Secret, and those that `authentication` names, have their keys" },
  LoginVerified: { meaning: 'The operator has logged in as the admin' },
  SettingPassword: { meaning: "A Job is changing the admin's password" },
  LoginRefused: {
    meaning: "The admin's password was set, yet Airflow refuses it",
    remedy: 'Look for authentication settings in `config` and `env`',
  },
});
