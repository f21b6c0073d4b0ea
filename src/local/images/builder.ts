import { cp, mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { packagePath } from '../../package-root.ts';
import { hashTree, hashValue } from '../content-hash.ts';
import { withLock } from '../lock.ts';
import { findProgram, unpackedFiles } from '../programs.ts';
import type { Progress } from '../progress.ts';
import { run } from '../run.ts';
import { debian, type Image, nodeBase } from './catalog.ts';
import { mmdebstrap } from './mmdebstrap.ts';
import { ImageStore, type StoredImage } from './store.ts';

export const builderPrograms = ['buildah', 'netavark', 'mmdebstrap'];

/** Builds images with buildah, each at most once for the same inputs. */
export class ImageBuilder {
  private readonly store: ImageStore;
  private readonly started = new Map<Image, Promise<StoredImage>>();
  private builtAny = false;

  constructor(
    private readonly cache: string,
    private readonly path: string,
    private readonly progress: Progress,
  ) {
    this.store = new ImageStore(join(cache, 'images'));
  }

  image(image: Image): Promise<StoredImage> {
    const result = this.started.get(image) ?? this.ensure(image);
    this.started.set(image, result);
    return result;
  }

  /** Builds Plenum's own image from a folder with the Dockerfile and a ready bundle. Its tag is its inputs' hash. */
  async plenum(context: string): Promise<StoredImage> {
    const base = await this.image(nodeBase);
    const inputs = hashValue([base.digest, await hashTree(context)]);
    const foundation = hashValue([base.digest, await hashTree(join(context, 'Dockerfile'))]);
    return this.unlessStored(
      { id: 'plenum', inputs, foundation, reference: `plenum.local/plenum:${inputs}` },
      () => this.build('plenum', context, base, ['--layers', `--build-context=bundle=${context}`]),
    );
  }

  /** Deletes the images that new builds have replaced. */
  async prune(): Promise<void> {
    if (!this.builtAny) return;
    // A build that failed or was interrupted leaves its container, which holds its image.
    await this.buildah('rm', '--all');
    await this.buildah('rmi', '--prune');
  }

  private async ensure(image: Image): Promise<StoredImage> {
    const { id, version } = image;
    const reference = image.plainReference ?? image.reference;
    const base = image.base && (await this.image(image.base));
    const context = image.folder ?? packagePath(`images/${id}`);
    const installers = base && (await hashTree(packagePath('images/installers')));
    const inputs = hashValue([base?.digest, installers, reference, await hashTree(context)]);
    const args = version ? [`--build-arg=VERSION=${version}`] : [];
    const stored = await this.unlessStored({ id, inputs, reference }, async () =>
      image === debian
        ? this.bootstrap(context)
        : this.build(id, context, base, [...(await this.installerMounts()), ...args]),
    );
    if (reference === image.reference) return stored;
    const renamed = { ...stored, reference: image.reference, isAlias: true };
    await this.store.record(renamed);
    return renamed;
  }

  private async unlessStored(wanted: Omit<StoredImage, 'digest'>, build: () => Promise<void>) {
    const { id, inputs, reference, foundation } = wanted;
    const stored = (await this.store.list()).find((image) => image.id === id && !image.isAlias);
    if (stored?.inputs === inputs) return stored;

    this.progress.note(`Building the ${id} image`);
    this.builtAny = true;
    await build();
    const onlyTopChanged = foundation !== undefined && foundation === stored?.foundation;
    const digest = reference
      ? await (onlyTopChanged ? this.exportNewLayers(id) : this.export(id))
      : await readFile(this.digestFile(id), 'utf8');
    const image = { ...wanted, digest: digest.trim() };
    await this.store.record(image);
    return image;
  }

  /** `dir:` is the one format that buildah leaves uncompressed, and compressing takes longer than building. */
  private async export(id: string): Promise<string> {
    const exported = join(this.store.folder, `${id}.export`);
    await rm(exported, { recursive: true, force: true });
    await this.buildah('push', '--quiet', '--disable-compression', `localhost/${id}`, `dir:${exported}`);
    return this.store.adopt(id, exported);
  }

  private async exportNewLayers(id: string): Promise<string> {
    const flags = ['--quiet', `--digestfile=${this.digestFile(id)}`];
    await this.buildah('push', ...flags, `localhost/${id}`, `oci:${this.store.layout(id)}`);
    return readFile(this.digestFile(id), 'utf8');
  }

  private async build(id: string, context: string, base: StoredImage | undefined, flags: string[]) {
    await this.buildah(
      'build',
      '--isolation=chroot',
      '--network=host',
      '--pull=never',
      // buildah's own defaults are above what some roots may set.
      '--ulimit=nofile=4096:4096',
      '--ulimit=nproc=4096:4096',
      `--tag=localhost/${id}`,
      `--iidfile=${this.digestFile(id)}`,
      ...(base ? [`--build-arg=BASE=localhost/${base.id}`] : []),
      ...flags,
      context,
    );
  }

  private async bootstrap(recipe: string): Promise<void> {
    const context = join(this.cache, 'bootstrap');
    await rm(context, { recursive: true, force: true });
    await cp(recipe, context, { recursive: true });
    const trim = '--customize-hook=cd "$1" && rm -r etc/hostname etc/resolv.conf usr/share/locale/*';
    await this.isolated(mmdebstrap(join(context, 'rootfs.tar'), trim));
    await this.build(debian.id, context, undefined, []);
    await rm(context, { recursive: true });
  }

  /** Mounts the installers and the host's CAs, which a proxy may need, into a build. None of it stays in the image. */
  private async installerMounts(): Promise<string[]> {
    const micromamba = findProgram('micromamba');
    if (!micromamba)
      throw new Error('Plenum needs micromamba to build its images. Put it on PATH and try again.');
    const conda = join(this.cache, 'conda');
    await mkdir(conda, { recursive: true });
    return [
      `${packagePath('images/installers')}:/run/install:ro`,
      `${micromamba}:/run/host/micromamba:ro`,
      `${process.env.SSL_CERT_FILE || '/etc/ssl/certs/ca-certificates.crt'}:/run/host/ca.crt:ro`,
      `${conda}:/run/host/conda`,
    ].map((volume) => `--volume=${volume}`);
  }

  private async buildah(verb: string, ...args: string[]): Promise<void> {
    const root = join(this.cache, 'buildah');
    const storage = [`--root=${root}/storage`, `--runroot=${root}/run`, '--storage-driver=overlay'];
    const trust = verb.startsWith('rm')
      ? []
      : [`--signature-policy=${packagePath('images/buildah/policy.json')}`];
    // One at a time: a buildah that opens the storage can take another's half-written layer for a leftover, and delete it.
    await withLock(join(this.cache, 'buildah.lock'), () =>
      this.isolated(['buildah', ...storage, verb, ...trust, ...args], {
        CONTAINERS_CONF: packagePath('images/buildah/containers.conf'),
        CONTAINERS_HELPER_BINARY_DIR: join(unpackedFiles('netavark'), 'usr/lib/podman'),
      }),
    );
  }

  /** Keeps a build's mounts and processes off the host, even if it is interrupted. */
  private async isolated(command: string[], env: Record<string, string> = {}): Promise<void> {
    const own = ['unshare', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc'];
    // Whatever its root, buildah keeps a cache under /var/lib.
    const covered = ['sh', '-c', 'mount -t tmpfs tmpfs /var/lib && exec "$@"', 'sh'];
    await run(['setpriv', '--pdeathsig', 'KILL', ...own, ...covered, ...command], {
      path: this.path,
      env,
      name: command[0],
    });
  }

  private digestFile(id: string): string {
    return join(this.store.folder, `${id}.digest`);
  }
}
