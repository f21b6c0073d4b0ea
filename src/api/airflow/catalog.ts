import { z } from 'zod';
import { standardStatus } from '../fields.ts';
import { defineKind, readyColumn, type ObjectOf } from '../kind.ts';
import { keyedBy, validated } from '../rules.ts';

/** The catalog that clusters use. Others may exist, and are ignored. */
export const catalogName = 'airflow';

export const airflowVersion = z
  .string()
  .max(32)
  .regex(/^[0-9]+\.[0-9]+\.[0-9]+[-.+a-z0-9]*$/, 'must be a version such as "3.1.8"');

export const imageReference = z.string().max(512).regex(/^\S+$/);

const entry = z.strictObject({
  version: airflowVersion.describe('The Airflow version that the image holds.'),
  image: imageReference.describe('The image, by tag or digest.'),
});

export const airflowImageCatalogs = defineKind({
  kind: 'AirflowImageCatalog',
  plural: 'airflowimagecatalogs',
  shortNames: ['afcatalog'],
  scope: 'Cluster',
  description: `The Airflow versions that clusters can choose from. The catalog in use is named \`${catalogName}\`.`,
  columns: [{ name: 'Default', type: 'string', jsonPath: '.spec.default' }, readyColumn],
  spec: z
    .strictObject({
      default: airflowVersion.describe('The version that a new cluster gets if it names none.'),
      images: z.array(entry).max(200).describe('One image for each version.').meta(keyedBy('version')),
    })
    .meta(
      validated({
        rule: 'self.images.exists(i, i.version == self.default)',
        message: 'default must be one of the versions in images',
      }),
    ),
  status: z.strictObject(standardStatus),
});

export type AirflowImageCatalog = ObjectOf<typeof airflowImageCatalogs>;
