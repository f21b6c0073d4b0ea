import { createHash } from 'node:crypto';
import { constants, createReadStream, createWriteStream } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { parseImageName } from '../../kube/image-name.ts';
import type { PublishRequest } from './protocol.ts';
import { Repository, type Descriptor } from './repository.ts';

const indexTypes = [
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
];

/** Each type of manifest, and the type of its compressed layers. */
const layerTypes: Record<string, string> = {
  'application/vnd.oci.image.manifest.v1+json': 'application/vnd.oci.image.layer.v1.tar+gzip',
  'application/vnd.docker.distribution.manifest.v2+json': 'application/vnd.docker.image.rootfs.diff.tar.gzip',
};

export interface ImageManifest {
  mediaType: string;
  config: Descriptor;
  layers: Descriptor[];
}

interface ImageIndex {
  manifests: (Descriptor & { platform?: { os: string; architecture: string } })[];
}

interface ImageConfig {
  rootfs: { diff_ids: string[] };
  history?: object[];
}

/** Makes a cluster's image in the platform's registry: the base's layers, and one more. */
export class Publisher {
  readonly #request: PublishRequest;
  readonly #source: Repository;
  readonly #target: Repository;
  readonly #pool: Repository | undefined;

  constructor(request: PublishRequest) {
    const { base, baseLogins, repository, pool, pushLogins } = request;
    this.#request = request;
    // The push login can read every cluster's repository, so it is never used for a base that a tenant has named.
    this.#source = new Repository(base, pool ? { ...pushLogins, ...baseLogins } : baseLogins, request);
    this.#target = new Repository(repository, pushLogins, request);
    this.#pool = pool ? new Repository(pool, pushLogins, request) : undefined;
  }

  async findBase(architecture: string): Promise<ImageManifest> {
    const { base } = this.#request;
    const accepted = [...indexTypes, ...Object.keys(layerTypes)];
    let found = await this.#source.manifest(parseImageName(base).version, accepted);
    if (indexTypes.includes(found.mediaType)) {
      const { manifests } = JSON.parse(found.content.toString()) as ImageIndex;
      const ours = manifests.find(
        ({ platform }) => platform?.os === 'linux' && platform.architecture === architecture,
      );
      if (!ours)
        throw new Error(
          `${base} is not made for ${architecture}. Place the cluster on nodes that it is made for.`,
        );
      found = await this.#source.manifest(ours.digest, accepted);
    }
    const { mediaType, content } = found;
    if (!layerTypes[mediaType]) throw new Error(`${base} is no OCI or Docker image, but ${mediaType}.`);
    const { config, layers } = JSON.parse(content.toString()) as ImageManifest;
    return { mediaType, config, layers };
  }

  /** Copies the layers as they are, and only those that the registry lacks. Returns the bytes copied. */
  async copyBaseLayers({ layers }: ImageManifest): Promise<number> {
    let copied = 0;
    for (const layer of layers) {
      const download = (): Promise<Readable> => {
        copied += layer.size;
        return this.#source.blob(layer);
      };
      if (await this.#target.has(layer)) continue;
      if (this.#pool && !(await this.#pool.has(layer))) await this.#pool.put(layer, download);
      await this.#target.put(layer, download, this.#pool);
    }
    return copied;
  }

  /** Returns the new image's digest. */
  async append(
    base: ImageManifest,
    layerFile: string,
    scratch: string,
    architecture: string,
  ): Promise<string> {
    const packed = join(scratch, 'layer.tar.gz');
    const { diffId, ...compressed } = await compress(layerFile, packed);
    const layer = { mediaType: layerTypes[base.mediaType] ?? '', ...compressed };
    await this.#target.put(layer, () => createReadStream(packed));

    const old = (await json(await this.#source.blob(base.config))) as ImageConfig;
    const created = new Date().toISOString();
    const config = jsonBlob(base.config.mediaType, {
      ...old,
      created,
      rootfs: { ...old.rootfs, diff_ids: [...old.rootfs.diff_ids, diffId] },
      history: old.history && [...old.history, { created, created_by: 'Plenum: spec.dependencies' }],
    });
    await this.#target.put(config.descriptor, config.open);

    const { descriptor, open: read } = jsonBlob(base.mediaType, {
      schemaVersion: 2,
      mediaType: base.mediaType,
      config: config.descriptor,
      layers: [...base.layers, layer],
    });
    // A tag is never used twice, so that registries with immutable tags work.
    const tag = `${this.#request.tag}-${architecture}-${descriptor.digest.slice(-8)}`;
    await this.#target.putManifest(tag, descriptor, read);
    return descriptor.digest;
  }
}

function jsonBlob(mediaType: string, value: object): { descriptor: Descriptor; open: () => Readable } {
  const bytes = Buffer.from(JSON.stringify(value));
  const digest = `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
  return { descriptor: { mediaType, digest, size: bytes.length }, open: () => Readable.from([bytes]) };
}

async function compress(from: string, to: string): Promise<{ diffId: string; digest: string; size: number }> {
  // An install script could have left a link to this container's credentials in the layer's place.
  const file = await open(from, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  const [plain, packed] = [createHash('sha256'), createHash('sha256')];
  const hashing = (hash: typeof plain) =>
    async function* (chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
      for await (const chunk of chunks) {
        hash.update(chunk);
        yield chunk;
      }
    };
  await pipeline(
    file.createReadStream({ highWaterMark: 1 << 20 }),
    hashing(plain),
    createGzip({ level: 3, chunkSize: 1 << 20 }),
    hashing(packed),
    createWriteStream(to),
  );
  const { size } = await stat(to);
  return { diffId: `sha256:${plain.digest('hex')}`, digest: `sha256:${packed.digest('hex')}`, size };
}
