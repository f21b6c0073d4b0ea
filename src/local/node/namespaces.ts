import { basename } from 'node:path';
import { quote } from '../run.ts';
import { nodeAddress, nodeName, podSubnet, serviceSubnet } from './addresses.ts';
import type { CgroupPlan, Hierarchy } from './cgroups.ts';

/** The kubelet writes these host-wide settings unless they already read as it wants them. */
const kubeletSysctls = {
  'vm/overcommit_memory': 1,
  'vm/panic_on_oom': 0,
  'kernel/panic': 10,
  'kernel/panic_on_oops': 1,
  'kernel/keys/root_maxkeys': 1_000_000,
  'kernel/keys/root_maxbytes': 25_000_000,
};

/**
 * Wraps a command so that it runs in the node's cgroups and in namespaces of its own. Each stage replaces the one
 * before, so the first process stays to the end: it names the namespaces, and its death ends them.
 */
export function inNodeNamespaces(command: string[], cgroups: CgroupPlan, state: string): string[] {
  const folders = cgroups.hierarchies.map(({ folder }) => folder);
  return [
    ...(cgroups.scope ? inScope(cgroups.scope) : inCgroups(folders)),
    ...'unshare --mount --net --cgroup --uts --ipc'.split(' '),
    ...after([...ownCgroupTree(cgroups), ...ownFolders(state), ...ownNetwork()]),
    ...'unshare --pid --fork --kill-child --mount-proc --propagation unchanged'.split(' '),
    // This shell stays as PID 1, where it reaps orphans. Pods' mounts must be shared, but only among themselves.
    ...shell(['mount --make-rshared /', ...maskedSysctls(), '"$@" & wait $!']),
    ...command,
  ];
}

export function inCgroups(folders: string[]): string[] {
  return after(folders.map((folder) => `echo $$ >${quote(`${folder}/cgroup.procs`)}`));
}

function inScope(name: string): string[] {
  const flags = [`--unit=${name}`, '--slice=system.slice', '--property=Delegate=yes'];
  return ['systemd-run', '--scope', '--quiet', '--collect', ...flags];
}

const shell = (lines: string[]) => ['sh', '-ec', lines.join('\n'), 'sh'];
const after = (lines: string[]) => shell([...lines, 'exec "$@"']);

function ownCgroupTree({ version, hierarchies }: CgroupPlan): string[] {
  const sysfs = ['umount --lazy /sys', 'mount -t sysfs sysfs /sys'];
  if (version === 1)
    return [...sysfs, 'mount -t tmpfs tmpfs /sys/fs/cgroup', ...hierarchies.flatMap(mountHierarchy)];
  return [
    ...sysfs,
    'mount -t cgroup2 none /sys/fs/cgroup',
    'mkdir /sys/fs/cgroup/daemons',
    'echo $$ >/sys/fs/cgroup/daemons/cgroup.procs',
    'for each in $(cat /sys/fs/cgroup/cgroup.controllers); do echo "+$each" >/sys/fs/cgroup/cgroup.subtree_control; done',
  ];
}

function mountHierarchy({ mountPoint, controllers }: Hierarchy): string[] {
  const named = controllers.every((controller) => controller.startsWith('name='));
  const type =
    controllers.length === 0 ? 'cgroup2' : `cgroup -o ${named ? 'none,' : ''}${controllers.join(',')}`;
  const aliases = controllers.length > 1 ? controllers.filter((name) => name !== basename(mountPoint)) : [];
  return [
    `mkdir ${quote(mountPoint)}`,
    `mount -t ${type} none ${quote(mountPoint)}`,
    ...aliases.map((name) => `ln -s ${quote(mountPoint)} /sys/fs/cgroup/${name}`),
  ];
}

function ownFolders(state: string): string[] {
  return [
    'mount -t tmpfs tmpfs /run',
    ...['/var/lib', '/var/log'].flatMap((folder) => [
      `mkdir -p ${quote(state + folder)}`,
      `mount --bind ${quote(state + folder)} ${folder}`,
    ]),
  ];
}

function ownNetwork(): string[] {
  return [
    `echo ${nodeName} >/proc/sys/kernel/hostname`,
    'echo 1 >/proc/sys/net/ipv4/ip_forward',
    'ip link set lo up',
    // Without a MAC address of its own, the bridge borrows a pod's and loses it with that pod.
    'ip link add cni0 address 02:00:0a:f4:00:01 up type bridge',
    `ip address add ${nodeAddress}/${podSubnet.split('/')[1]} dev cni0`,
    `ip route add ${serviceSubnet} dev cni0`,
  ];
}

function maskedSysctls(): string[] {
  return Object.entries(kubeletSysctls).flatMap(([name, value]) => [
    `echo ${value} >/run/${basename(name)}`,
    `[ ! -e /proc/sys/${name} ] || mount --bind /run/${basename(name)} /proc/sys/${name}`,
  ]);
}
