import { defineReasons } from '../../api/reason.ts';

/** Of the condition `PluginsReady`. */
export const pluginReasons = defineReasons({
  PluginsReady: { meaning: "The ConfigMap's files are mounted" },
  NoPlugins: { meaning: 'The spec names none' },
  InvalidPlugins: {
    meaning: "The ConfigMap's annotation `plenum.dev/paths` is malformed",
    remedy: 'Give each key a relative path of its own',
  },
});
