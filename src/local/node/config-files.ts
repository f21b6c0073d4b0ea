import { pauseReference } from '../images/catalog.ts';
import { nodeAddress, outsideResolver, podSubnet, registryPort, serviceSubnet } from './addresses.ts';
import { adminKubeconfig } from './credentials.ts';

export interface NodeFacts {
  state: string;
  online: boolean;
  cniPlugins: string;
  maxOpenFiles: number;
}

export const registriesFolder = 'config/registries';

/** Each file that a daemon reads, by its path in the state folder. */
export function configFiles(facts: NodeFacts): Record<string, string> {
  const ownRegistry = `[host."http://127.0.0.1:${registryPort}"]\ncapabilities = ["pull", "resolve"]\n`;
  return {
    'config/containerd.toml': containerd(facts),
    'config/cni/pods.conflist': JSON.stringify(podNetwork(facts)),
    'config/kubelet.json': JSON.stringify(kubelet(facts)),
    'config/Corefile': corefile(facts),
    [`${registriesFolder}/docker.io/hosts.toml`]: `server = "https://registry-1.docker.io"\n${ownRegistry}`,
    [`${registriesFolder}/plenum.local/hosts.toml`]: ownRegistry,
  };
}

function containerd({ state, cniPlugins }: NodeFacts): string {
  return `version = 2

[plugins."io.containerd.internal.v1.opt"]
path = "/run/containerd/opt"

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${pauseReference}"
# Root may lack CAP_SYS_RESOURCE, which lowering the score takes.
restrict_oom_score_adj = true
disable_hugetlb_controller = true
# Loading a profile would change the host.
disable_apparmor = true
cni = { bin_dir = "${cniPlugins}", conf_dir = "${state}/config/cni" }
registry = { config_path = "${state}/${registriesFolder}" }
`;
}

function podNetwork({ online }: NodeFacts) {
  // Offline, a pod has no default route, so a call to the outside fails at once.
  const routes = [{ dst: online ? '0.0.0.0/0' : serviceSubnet, gw: nodeAddress }];
  const ipam = { type: 'host-local', subnet: podSubnet, gateway: nodeAddress, dataDir: '/run/cni', routes };
  return {
    cniVersion: '0.4.0',
    name: 'pods',
    plugins: [{ type: 'bridge', bridge: 'cni0', hairpinMode: true, ipam }],
  };
}

function kubelet({ state, maxOpenFiles }: NodeFacts) {
  return {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    authentication: { x509: { clientCAFile: `${state}/pki/ca.crt` } },
    clusterDNS: [nodeAddress],
    clusterDomain: 'cluster.local',
    resolvConf: '',
    cgroupDriver: 'cgroupfs',
    failSwapOn: false,
    oomScoreAdj: 0,
    maxOpenFiles,
    maxPods: 250,
    kubeAPIQPS: 200,
    kubeAPIBurst: 400,
    registryPullQPS: 0,
    serializeImagePulls: false,
    // Disable image collection and eviction: the disk is the user's, and may be nearly full of other files.
    imageGCHighThresholdPercent: 100,
    evictionHard: { 'nodefs.available': '200Mi' },
    volumePluginDir: '/run/volume-plugins',
  };
}

function corefile({ online }: NodeFacts): string {
  return `.:53 {
  bind ${nodeAddress}
  ready 127.0.0.1:8181
  kubernetes cluster.local {
    kubeconfig ${adminKubeconfig} kubernetes-super-admin@kubernetes
  }
  ${online ? `forward . ${outsideResolver}` : ''}
}
`;
}
