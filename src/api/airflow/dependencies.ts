import { z } from 'zod';
import { keyRef, nameRef } from '../fields.ts';
import { validated } from '../rules.ts';
import { mainSource } from './dags.ts';
import { subPath } from './storage.ts';

// These patterns keep a value from being read as an option, a URL or a second line by pip and APT.

const pipPackage = z.strictObject({
  name: z
    .string()
    .max(200)
    .regex(
      /^[A-Za-z0-9]([-._A-Za-z0-9]*[A-Za-z0-9])?(\[[-._A-Za-z0-9]+(, ?[-._A-Za-z0-9]+)*\])?$/,
      'must be a package’s name, or name[extra]; a version goes in version',
    )
    .describe('Its name, with extras as `name[extra]`.'),
  version: z
    .string()
    .max(200)
    .regex(
      /^([0-9][-.+!*\w]*|(===?|[~!<>]=|[<>]) *[0-9][-.+!*\w]*( *, *(===?|[~!<>]=|[<>]) *[0-9][-.+!*\w]*)*)$/,
      'must be a version such as 2.2.3, or a constraint such as >=2.2,<3',
    )
    .optional()
    .describe('A version, or any constraint such as `>=2.2,<3`.'),
});

const debPackage = z.strictObject({
  name: z
    .string()
    .max(200)
    .regex(/^[a-z0-9][-+.a-z0-9]*[+a-z0-9]$/, 'must be the name of a Debian package')
    .describe('Its name.'),
  version: z
    .string()
    .max(200)
    .regex(/^[0-9][-+.:~*A-Za-z0-9]*$/, 'must be a Debian version such as 1.6-2.1, or 1.6*')
    .optional()
    .describe('An exact version. `*` stands for any text.'),
});

const access = {
  url: z
    .string()
    .max(1024)
    .regex(
      /^https?:\/\/[A-Za-z0-9][-.A-Za-z0-9]*(:[0-9]{1,5})?(\/[-.~%+=,:@/\w]*)?$/,
      'must look like https://host/path; credentials go in the Secret that credentialsSecretRef names',
    )
    .describe('Its address. Plain HTTP works only without credentials.'),
  credentialsSecretRef: nameRef.optional().describe('A Secret with `username` and `password`.'),
  caSecretRef: keyRef.optional().describe('The PEM certificate of a private CA that the server uses.'),
};

const noCredentialsInTheClear = validated({
  rule: "!self.url.startsWith('http://') || !has(self.credentialsSecretRef)",
  message: 'credentials are never sent over plain HTTP; use an https:// url or remove credentialsSecretRef',
});

const pipIndex = z.strictObject(access).meta(noCredentialsInTheClear);

const debWord = z
  .string()
  .max(100)
  .regex(/^[-+./\w]+$/, 'must be one word');

const debRepository = z
  .strictObject({
    ...access,
    suite: debWord.describe(
      'Such as `bookworm`. For a flat repository, its folder with a final slash: `./`.',
    ),
    components: z.array(debWord).min(1).max(16).default(['main']).describe('Ignored for a flat repository.'),
    signingKeySecretRef: keyRef
      .optional()
      .describe('Its public OpenPGP key, armored or binary. If absent, the keys that the image trusts.'),
    replacesDefaults: z
      .boolean()
      .default(false)
      .describe('Use this repository alone, and not beside the image’s own.'),
  })
  .meta(noCredentialsInTheClear);

const requirementsRef = z
  .strictObject({
    configMap: nameRef
      .extend({ key: keyRef.shape.key.default('requirements.txt').describe('The key that holds the file.') })
      .optional()
      .describe('A ConfigMap with the file, and with those that it names after `-r` or `-c`.'),
    dagSource: z
      .strictObject({
        name: z.string().max(63).default(mainSource).describe('`dags`, or a source in `extraDags`.'),
        path: subPath
          .min(1)
          .default('requirements.txt')
          .describe('The file. In Git, from the repository’s root.'),
      })
      .optional()
      .describe('A file beside the DAGs, which follows their revisions. It needs `trustDagAuthors`.'),
  })
  .meta(
    validated({
      rule: 'has(self.configMap) != has(self.dagSource)',
      message: 'set exactly one of configMap and dagSource',
    }),
  );

export const dependencies = z.strictObject({
  pip: z.array(pipPackage).max(500).optional().describe('Python packages.'),
  requirementsRef: requirementsRef
    .optional()
    .describe('A `requirements.txt`, installed together with `pip`.'),
  deb: z.array(debPackage).max(500).optional().describe('Debian packages. They are installed first.'),
  repositories: z
    .strictObject({
      pip: z
        .strictObject({
          index: pipIndex.optional().describe('Takes the place of PyPI.'),
          extraIndexes: z.array(pipIndex).max(16).optional().describe('Searched beside the index.'),
        })
        .optional()
        .describe('Where Python packages come from.'),
      deb: debRepository.optional().describe('An APT repository.'),
    })
    .optional()
    .describe('Where the packages come from. PyPI and the image’s APT sources if absent.'),
});

export const dependenciesStatus = z.strictObject({
  image: z
    .strictObject({
      reference: z.string().describe('Its name, by digest.'),
      base: z.string().describe('The image that it was built on.'),
      architecture: z.string().describe('The `kubernetes.io/arch` of the nodes that can run it.'),
      inputs: z
        .string()
        .describe('A digest of the base, packages, repositories and Secrets that went into it.'),
    })
    .optional()
    .describe('The last image that was built, which Airflow’s pods run.'),
  build: z
    .strictObject({
      namespace: z.string().describe('The platform’s namespace for builds.'),
      task: z.string().describe('The Task’s name.'),
      logKey: z
        .string()
        .optional()
        .describe(
          'Once its log is stored, an unguessable key that opens it for whoever may read the cluster.',
        ),
    })
    .optional()
    .describe('The latest build, while its Task is kept.'),
});

/** Of a cluster's spec. */
export const requirementsRules = [
  {
    rule: '!has(self.dependencies) || !has(self.dependencies.requirementsRef) || !has(self.dependencies.requirementsRef.dagSource) || (has(self.trustDagAuthors) && self.trustDagAuthors)',
    message:
      'packages run in every component, so requirementsRef.dagSource needs trustDagAuthors: true; or keep the file in a ConfigMap',
  },
];

export function requirementsInSource(
  wanted: Dependencies | undefined,
): { name: string; path: string } | undefined {
  const file = wanted?.requirementsRef?.dagSource;
  return (
    file && {
      name: file.name,
      path: file.path
        .split('/')
        .filter((part) => part && part !== '.')
        .join('/'),
    }
  );
}

export type Dependencies = z.output<typeof dependencies>;
export type PipIndex = z.output<typeof pipIndex>;
export type DebRepository = z.output<typeof debRepository>;
export type DependenciesStatus = z.output<typeof dependenciesStatus>;
export type BuiltImage = NonNullable<DependenciesStatus['image']>;
