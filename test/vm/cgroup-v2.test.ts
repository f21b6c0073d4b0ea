// Most machines have cgroup v2. Whatever this one has, an emulated one runs the local cluster on it.
import { expect, test } from 'vitest';
import { defaultAirflow } from '../../src/local/images/catalog.ts';
import { runOnDebian } from './virtual-machine.ts';

const minutes = 30;

// Most of an emulator's time would go on unpacking images that no pod here runs, so the smallest takes their place.
const shrinkUnusedImages = `(
  cd $PLENUM_HOME/cache/images
  digest=$(grep -o 'sha256:[0-9a-f]*' pause.json)
  for id in ${defaultAirflow.id} postgres valkey; do
    cp -r pause/blobs $id
    sed -i "s/sha256:[0-9a-f]*/$digest/" $id.json
  done
)`;

const script = `
${shrinkUnusedImages}
echo "cgroups: $(stat -fc %T /sys/fs/cgroup), Linux $(uname -r)"
plenum local up || { tail -n 15 $PLENUM_HOME/state/logs/* $PLENUM_HOME/state/nodes/*/logs/*; exit 1; }
eval "$(plenum local env)"
echo "while up: $(ls /sys/fs/cgroup/system.slice | grep -c '^plenum-.*scope')"
kubectl create -f - <<'END'
apiVersion: plenum.dev/v1alpha1
kind: Task
metadata: { name: limited }
spec:
  container:
    image: plenum.local/toolbox
    command: [sh, -c, 'echo "limit: $(cat /sys/fs/cgroup/memory.max)"']
    resources: { limits: { memory: 64Mi } }
END
kubectl wait task/limited --for=jsonpath='{.status.attached}' --timeout=5m
plenum task logs limited
plenum local down
echo "left: $(find /sys/fs/cgroup -name '*plenum*' | wc -l) cgroups, $(grep -c plenum /proc/mounts) mounts"
`;

test(
  'on cgroup v2 with systemd, Plenum runs a task within its limit, and leaves nothing behind',
  async () => {
    const printed = await runOnDebian(script, { minutes });
    expect(printed.split('\n'), printed).toEqual(
      expect.arrayContaining([
        expect.stringMatching(/^cgroups: cgroup2fs,/),
        'while up: 2',
        `limit: ${64 * 2 ** 20}`,
        'left: 0 cgroups, 0 mounts',
      ]),
    );
  },
  (minutes + 10) * 60_000,
);
