import { defineReasons } from '../../api/reason.ts';

/** Of the condition `ComponentsReady`. */
export const componentReasons = defineReasons({
  ComponentsReady: { meaning: "Airflow's components and its executor are up" },
});
