import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { findHome } from '../../src/local/home.ts';
import { mmdebstrap } from '../../src/local/images/mmdebstrap.ts';
import { ensurePrograms, findProgram, unpackedFiles } from '../../src/local/programs.ts';
import { run } from '../../src/local/run.ts';
import { packagePath } from '../../src/package-root.ts';

const service = `[Unit]
SuccessAction=poweroff-force
FailureAction=poweroff-force
[Service]
Type=oneshot
Environment=HOME=/root PLENUM_HOME=/plenum-home
ExecStart=/bin/sh -c 'sh -ex /script 2>&1 | cat >/dev/ttyS1'
`;

/**
 * Runs a script on an emulated Debian, with Debian's kernel and systemd and no network, and returns what it printed.
 * It has `plenum`, and this machine's programs and images.
 */
export async function runOnDebian(script: string, { minutes }: { minutes: number }) {
  const path = await ensurePrograms(['mmdebstrap', 'mke2fs', 'qemu-system-x86_64']);
  // Beside the cache, so that its gigabytes can be linked instead of copied.
  const folder = await mkdtemp(join(findHome().cache, 'machine-'));
  const [root, disk, printed] = ['root', 'disk', 'printed'].map((name) => join(folder, name));
  try {
    await installDebian(root, path);
    await installPlenum(root);
    await writeFile(join(root, 'script'), script);
    await writeFile(join(root, 'etc/systemd/system/script.service'), service);
    await run(['mke2fs', '-q', '-t', 'ext4', '-d', root, disk, '20G'], { path });

    const firmware = ['qemu', 'seabios'].map((name) =>
      join(unpackedFiles('qemu-system-x86_64'), 'usr/share', name),
    );
    const machine = [
      ['qemu-system-x86_64', '-accel', 'tcg', '-cpu', 'max', '-smp', '2', '-m', '4G'],
      ['-nodefaults', '-nic', 'none', '-display', 'none', '-no-reboot'],
      firmware.flatMap((each) => ['-L', each]),
      ['-drive', `file=${disk},format=raw,if=virtio,cache=unsafe`],
      ['-serial', `file:${folder}/console`, '-serial', `file:${printed}`],
      ['-kernel', `${root}/vmlinuz`, '-initrd', `${root}/initrd.img`],
      ['-append', 'root=/dev/vda rw console=ttyS0 panic=-1 mitigations=off systemd.wants=script.service'],
    ].flat();
    // On a time-out, what it printed says more than the error would.
    await run(['sh', '-c', `timeout ${minutes}m "$@" || [ $? = 124 ]`, 'sh', ...machine], { path });
    return (await readFile(printed, 'utf8')).replaceAll('\r', '');
  } finally {
    await rm(folder, { recursive: true });
  }
}

async function installDebian(root: string, path: string) {
  const isolated = ['unshare', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc'];
  const packages = '--include=linux-image-amd64,systemd-sysv,dbus,iproute2,iptables,git,libatomic1';
  await run([...isolated, ...mmdebstrap(root, packages)], { path });
}

async function installPlenum(root: string) {
  const { cache } = findHome();
  const place = async (from: string, to: string, ...flags: string[]) => {
    await mkdir(dirname(join(root, to)), { recursive: true });
    await run(['cp', '--recursive', ...flags, from, join(root, to)]);
  };
  const { files } = JSON.parse(await readFile(packagePath('package.json'), 'utf8'));
  for (const file of [...files, 'package.json'].filter((each) => !/^(!|types)/.test(each)))
    await place(packagePath(file), `opt/plenum/${file}`, '--archive');
  for (const name of ['node', 'micromamba'])
    await place(findProgram(name), `usr/bin/${name}`, '--dereference');
  // The programs' launchers name the cache by its path here.
  for (const name of ['programs', 'images'])
    await place(join(cache, name), join(cache, name), '--archive', '--link');
  await mkdir(join(root, 'plenum-home'));
  await run(['ln', '--symbolic', cache, join(root, 'plenum-home/cache')]);
  await run(['ln', '--symbolic', '/opt/plenum/bin/plenum', join(root, 'usr/bin/plenum')]);
}
