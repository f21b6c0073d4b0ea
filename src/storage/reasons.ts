import { defineFaultReasons } from '../fault.ts';

/** Why a Secret or ConfigMap that a spec names can't be used. */
export const referenceReasons = defineFaultReasons({
  SecretNotFound: {
    meaning: 'A Secret that the spec names is missing',
    remedy: "Create it in the cluster's namespace",
  },
  SecretKeyNotFound: {
    meaning: 'The Secret lacks a key, or its value is empty',
    remedy: 'Add the key',
  },
  InvalidSecret: {
    meaning: 'A value in a Secret is not the key, certificate, login or single line that it must be',
    remedy: 'Correct the value',
  },
  ConfigMapNotFound: {
    meaning: 'A ConfigMap that the spec names is missing',
    remedy: "Create it in the cluster's namespace",
  },
  ConfigMapKeyNotFound: {
    meaning: 'The ConfigMap lacks a key',
    remedy: 'Add the key',
  },
});

/** Why a bucket can't be used, beyond `connectionReasons`. */
export const storageReasons = defineFaultReasons({
  NoObjectStore: {
    meaning: '`stackland-storage` is asked for, and the platform has no object store',
    remedy: 'Use `type: s3`, or ask the platform admin',
  },
  BucketNotFound: {
    meaning: 'There is no such bucket',
    remedy: 'Create it, or correct its name',
  },
  BucketLost: {
    meaning: "The platform's store lost the bucket, and Plenum has made it again, empty",
    remedy: 'Push the DAGs again',
  },
  PushUnfinished: {
    meaning: '`plenum dags push` is changing the files, or was interrupted',
    remedy: 'If no push is running, push again',
    transient: true,
  },
  WrongRegion: {
    meaning: 'The bucket is in another region',
    remedy: "Set `region` to the bucket's own",
  },
  ObjectNotFound: {
    meaning: 'An object is missing, as when it is deleted during a sync',
    transient: true,
  },
  StorageError: {
    meaning: 'The object store is away, or answers with an error',
    remedy: 'Check the store',
    transient: true,
  },
});
