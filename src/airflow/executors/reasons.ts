import { defineReasons } from '../../api/reason.ts';

/** The Events of a cluster's warm pool. */
export const warmPoolReasons = defineReasons({
  NoWarmPods: {
    meaning: "The task pods' template rules out [warm pods](warm-pods.md)",
    remedy: 'Remove the setting that the message names',
  },
  WarmPodsGaveWay: { meaning: 'The warm pods were deleted, because other work waits for quota' },
  PreloadFailed: {
    meaning: 'A module of `preload` could not be imported. Tasks run all the same',
    remedy: 'Add its package to `dependencies`, or remove it from `preload`',
  },
  WarmPodFailed: {
    meaning: 'A warm pod was refused, or ended while it waited. Tasks get new pods meanwhile',
    remedy: 'Fix what the message names',
  },
});
