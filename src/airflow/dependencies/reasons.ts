import { defineReasons } from '../../api/reason.ts';

/** Of the condition `DependenciesReady`. */
export const dependencyReasons = defineReasons({
  NoDependencies: { meaning: 'No [extra packages](dependencies.md) are listed' },
  Built: { meaning: 'They are built into the image that Airflow runs' },
  Building: { meaning: 'The image is being built' },
  BuildWaiting: { meaning: "The build waits in the platform's queue" },
  BuildFailed: {
    meaning: "The message has the installer's own reason",
    remedy: 'See `plenum logs NAME dependencies`',
  },
  RequirementsNotFound: {
    meaning: 'The DAG source lacks the requirements file, or one that it names',
    remedy: 'Add it, or correct `requirementsRef`',
  },
  MixedArchitectures: {
    meaning: "The cluster's pods are placed on nodes of different architectures",
    remedy: 'Place them all on one',
  },
  NoRegistry: {
    meaning: 'The platform has no registry',
    remedy: 'Ask the admin to set `registry.repository`',
  },
  RegistrySecretNotFound: {
    meaning: "A Secret for the platform's registry is missing or invalid",
    remedy: 'Ask the admin',
  },
});
