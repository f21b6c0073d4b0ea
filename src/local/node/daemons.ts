import { spawn } from 'node:child_process';
import { existsSync, openSync, readFileSync } from 'node:fs';
import { lastLines } from '../run.ts';
import { apiServerPort, ingressPort, nodeAddress, podSubnet, serviceSubnet } from './addresses.ts';
import { adminKubeconfig } from './credentials.ts';

// One node needs no leader election, and the default rate limits would slow every burst of pods.
const singleNodeFlags = [
  '--leader-elect=false',
  '--kube-api-qps=200',
  '--kube-api-burst=400',
  '--secure-port=0',
];

/** Each daemon's arguments. Paths are relative to the state folder. */
const daemons = {
  etcd: ['--data-dir=etcd', '--logger=zap', '--log-level=warn'],
  containerd: ['--config=config/containerd.toml', '--log-level=warn'],
  'kube-apiserver': [
    `--advertise-address=${nodeAddress}`,
    `--secure-port=${apiServerPort}`,
    '--etcd-servers=http://127.0.0.1:2379',
    `--service-cluster-ip-range=${serviceSubnet}`,
    '--authorization-mode=Node,RBAC',
    // As OpenShift has it, so that a missing right on finalizers shows here first.
    '--enable-admission-plugins=OwnerReferencesPermissionEnforcement',
    '--client-ca-file=pki/ca.crt',
    '--tls-cert-file=pki/apiserver.crt',
    '--tls-private-key-file=pki/apiserver.key',
    '--service-account-issuer=https://kubernetes.default.svc',
    '--service-account-key-file=pki/sa.pub',
    '--service-account-signing-key-file=pki/sa.key',
    '--kubelet-preferred-address-types=InternalIP',
    '--kubelet-client-certificate=pki/apiserver-kubelet-client.crt',
    '--kubelet-client-key=pki/apiserver-kubelet-client.key',
    '--feature-gates=MutatingAdmissionPolicy=true',
    '--runtime-config=admissionregistration.k8s.io/v1beta1=true',
  ],
  'kube-controller-manager': [
    ...singleNodeFlags,
    '--kubeconfig=pki/controller-manager.conf',
    '--use-service-account-credentials',
    '--service-account-private-key-file=pki/sa.key',
    '--root-ca-file=pki/ca.crt',
    '--flex-volume-plugin-dir=/run/volume-plugins',
  ],
  'kube-scheduler': [...singleNodeFlags, '--kubeconfig=pki/scheduler.conf'],
  kubelet: ['--config=config/kubelet.json', '--kubeconfig=pki/kubelet.conf', `--node-ip=${nodeAddress}`],
  'kube-proxy': [
    `--kubeconfig=${adminKubeconfig}`,
    `--cluster-cidr=${podSubnet}`,
    '--iptables-min-sync-period=200ms',
    // The size of the connection table is host-wide.
    '--conntrack-max-per-core=0',
    // These can't be set before the first rule has loaded nf_conntrack.
    '--conntrack-tcp-timeout-established=0',
    '--conntrack-tcp-timeout-close-wait=0',
    '--oom-score-adj=0',
    // Without br_netfilter, a reply finds its way back through a Service only if it is addressed to the node.
    `--masquerade-all=${!existsSync('/proc/sys/net/bridge')}`,
  ],
  coredns: ['-conf=config/Corefile'],
  traefik: [
    '--global.checkNewVersion=false',
    '--global.sendAnonymousUsage=false',
    `--entryPoints.websecure.address=:${ingressPort}`,
    '--entryPoints.websecure.http.tls=true',
    '--providers.providersThrottleDuration=200ms',
    '--providers.kubernetesIngress.ingressEndpoint.ip=127.0.0.1',
  ],
};

export type Daemon = keyof typeof daemons;

/** Keeps a daemon running. `onExit` hears of each exit, and may end the node instead. */
export function supervise(name: Daemon, onExit: (error: Error) => void): void {
  const logFile = `logs/${name}.log`;
  const log = openSync(logFile, 'w');
  const env = { ...process.env, KUBECONFIG: adminKubeconfig };
  const start = () => {
    spawn(name, daemons[name], { env, stdio: ['ignore', log, log] }).on('exit', (code, signal) => {
      onExit(
        new Error(`${name} exited (${code ?? signal}):\n${lastLines(readFileSync(logFile, 'utf8'), 10)}`),
      );
      setTimeout(start, 1000);
    });
  };
  start();
}
