import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { locate, TOOLS } from '../../tools/index.ts';
import { type Daemon, listensOn, startDaemon } from '../../tools/processes.ts';
import { API_PORT, type Kube } from './kube.ts';

const ETCD = 'http://127.0.0.1:2379';
const ETCD_PEER = 'http://127.0.0.1:2380';

/** Go collects garbage each time its small heap doubles, which is much of what these programs would do. */
export const LAZY_GC = { GOGC: '400' };

export const kubeconfigIn = (folder: string) => join(folder, 'kubeconfig');

/** The guard tells Kubernetes' own deletions by their user. */
const CONTROLLERS = 'system:kube-controller-manager';

function kubeconfigFor(token: string): string {
  const cluster = { server: `https://127.0.0.1:${API_PORT}`, 'certificate-authority': 'apiserver.crt' };
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'suite', cluster }],
    users: [{ name: 'suite', user: { token } }],
    contexts: [{ name: 'suite', context: { cluster: 'suite', user: 'suite' } }],
    'current-context': 'suite',
  });
}

function writeCredentials(folder: string): void {
  const [token, controllersToken] = [randomUUID(), randomUUID()];
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const users = [`${token},suite,suite`, `${controllersToken},${CONTROLLERS},controllers`];
  writeFileSync(join(folder, 'token'), token);
  writeFileSync(join(folder, 'tokens.csv'), users.map((user) => `${user},system:masters\n`).join(''));
  writeFileSync(join(folder, 'service-account.key'), privateKey.export({ type: 'sec1', format: 'pem' }));
  writeFileSync(kubeconfigIn(folder), kubeconfigFor(token));
  writeFileSync(join(folder, 'controllers.kubeconfig'), kubeconfigFor(controllersToken));
}

export async function startEtcd(folder: string): Promise<Daemon> {
  return startDaemon(folder, 'etcd', [
    await locate(TOOLS.etcd),
    '--data-dir=etcd',
    `--listen-client-urls=${ETCD}`,
    `--advertise-client-urls=${ETCD}`,
    `--listen-peer-urls=${ETCD_PEER}`,
    `--initial-advertise-peer-urls=${ETCD_PEER}`,
    `--initial-cluster=default=${ETCD_PEER}`,
    '--unsafe-no-fsync',
  ]).ready(() => listensOn(2379));
}

export async function startApiServer(kube: Kube): Promise<Daemon> {
  writeCredentials(kube.folder);
  return startDaemon(
    kube.folder,
    'kube-apiserver',
    [
      await locate(TOOLS.apiServer),
      `--etcd-servers=${ETCD}`,
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      `--secure-port=${API_PORT}`,
      '--endpoint-reconciler-type=none',
      '--cert-dir=.',
      '--token-auth-file=tokens.csv',
      '--service-account-issuer=suite',
      '--service-account-key-file=service-account.key',
      '--service-account-signing-key-file=service-account.key',
      '--service-cluster-ip-range=10.0.0.0/24',
      '--enable-priority-and-fairness=false',
    ],
    LAZY_GC,
  ).ready(() => kube.isReady());
}

/**
 * Without these, the deletion of a namespace, or one in the foreground, never ends. The garbage collector looks for new
 * kinds only every 30 s, so start them last.
 */
export async function startControllers(folder: string): Promise<Daemon> {
  return startDaemon(folder, 'kube-controller-manager', [
    await locate(TOOLS.controllerManager),
    '--kubeconfig=controllers.kubeconfig',
    '--controllers=garbage-collector-controller,namespace-controller',
    '--leader-elect=false',
    '--secure-port=0',
  ]);
}
