import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { secretData } from '../../src/kube/objects.ts';
import { secrets } from '../../src/kube/resources.ts';
import type { RevisionDiff } from '../../src/programs/dag-server/protocol.ts';
import { createCluster, expectFailure, folderOf, namespace, plane, plenum, start } from './cli-fixture.ts';

const data = secretData({ 'dag-read-token': 'token' });
const found: RevisionDiff = {
  from: 'aaa',
  to: 'bbb',
  files: { added: ['new\x1b[2J.py'], changed: ['etl.py'], removed: [] },
  dags: { added: [], changed: [], removed: ['nightly'] },
};

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}

/** The control plane has no kubelet, so this stands in for an API server that forwards a port. Returns its kubeconfig. */
async function forwardingTo(port: number): Promise<string> {
  const pod = {
    metadata: { namespace, name: 'pod' },
    spec: { containers: [] },
    status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] },
  };
  const objects: Record<string, object> = {
    'airflowclusters/demo': await createCluster(),
    'secrets/demo-keys': { metadata: {}, data },
    'services/demo-dag-server': { metadata: {}, spec: { selector: { a: 'b' }, ports: [{ port: 8080 }] } },
    pods: { metadata: {}, items: [pod] },
  };
  const server = createServer(({ url = '' }, response) => {
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify(objects[/namespaces\/[^/]+\/([^?]*)/.exec(url)?.[1] ?? '']));
  });
  new WebSocketServer({ server }).on('connection', (remote) => {
    const socket = connect(port, '127.0.0.1').on('error', () => remote.terminate());
    remote.send(Buffer.of(0, 0, 0));
    remote.on('message', (message: Buffer) => socket.write(message.subarray(1)));
    remote.on('close', () => socket.destroy());
    socket.on('data', (chunk) => remote.send(Buffer.concat([Buffer.of(0), chunk])));
  });
  const cluster = { server: `http://127.0.0.1:${await listen(server)}`, 'insecure-skip-tls-verify': true };
  const file = join(await folderOf({}), 'kubeconfig');
  const config = {
    clusters: [{ name: 'it', cluster }],
    users: [{ name: 'it', user: {} }],
    contexts: [{ name: 'it', context: { cluster: 'it', user: 'it', namespace } }],
    'current-context': 'it',
  };
  await writeFile(file, JSON.stringify(config));
  return file;
}

it("dags diff prints the DAG server's answer, or its refusal", async () => {
  const dagServer = createServer(({ url, headers }, response) => {
    if (headers.authorization !== 'Bearer token') response.writeHead(401).end();
    else if (url === '/bundles/dags/diff?from=aa&to=bb') response.end(JSON.stringify(found));
    else response.writeHead(409).end(JSON.stringify({ message: 'The history has no such revision.' }));
  });
  const kubeconfig = await forwardingTo(await listen(dagServer));
  const diff = (...args: string[]) =>
    start(['dags', 'diff', 'demo', ...args, '--kubeconfig', kubeconfig]).exit;

  expect(await diff('aa', 'bb')).toEqual({
    code: 0,
    stderr: '',
    stdout:
      'From revision aaa to bbb\n\nFiles\n  added     new.py\n  changed   etl.py\n\nDAGs\n  removed   nightly\n',
  });
  expect(JSON.parse((await diff('aa', 'bb', '-o', 'json')).stdout)).toEqual(found);
  await expectFailure(diff('cc'), 'The history has no such revision.', 'dags history demo');
});

it('dags diff says when no DAG server is ready', async () => {
  await createCluster();
  await plane.client.create(secrets, { metadata: { namespace, name: 'demo-keys' }, data });
  await expectFailure(plenum('dags', 'diff', 'demo'), 'demo has no DAG server that is ready');
});
