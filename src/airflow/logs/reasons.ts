import { defineReasons } from '../../api/reason.ts';

/** Of the condition `LogStorageReady`. */
export const logReasons = defineReasons({
  LogStorageReady: { meaning: 'Task logs are kept in S3' },
  LogsNotKept: { meaning: 'Task logs go with their pods', remedy: 'Set `taskLogs` to keep them' },
});
