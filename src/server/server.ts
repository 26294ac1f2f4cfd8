import { createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Server as GrpcServer, ServerCredentials } from '@grpc/grpc-js';
import type { Logger } from 'pino';
import { collectDefaultMetrics } from 'prom-client';
import { type Address, listen, type Network } from './address.ts';
import { Budget } from './budget.ts';
import { type Admission, BudgetedCall } from './budgeted-call.ts';
import { Metrics } from './metrics.ts';
import { createMonitoringServer } from './monitoring.ts';
import { MutualTls } from './mutual-tls.ts';
import { addFunctionService, type RunFunction } from './service.ts';

/** How long calls in flight get to finish. Kubernetes kills a pod 30 s after SIGTERM. */
const GRACE_MS = 20_000;
/** The same, on a connection that has grown old. A call may be in the queue, and Crossplane waits two minutes for it. */
const RECONNECT_GRACE_MS = 120_000;

export interface ServerOptions {
  address: Address;
  network: Network;
  /** Where health and metrics are served, if anywhere. */
  metricsAddress: Address | undefined;
  security: 'insecure' | { certificatesDirectory: string };
  maxRequestBytes: number;
  maxConnectionAgeMs: number;
}

export interface RunningServer {
  address: string;
  metricsAddress: string | undefined;
  /** Takes no more calls, and resolves once those in flight are answered or out of time. */
  drain(): Promise<void>;
}

/** Throws a StartupError, and leaves nothing open, if a port or the certificates cannot be used. */
export async function startServer(run: RunFunction, options: ServerOptions, log: Logger): Promise<RunningServer> {
  const budget = new Budget();
  const clock = setInterval(() => {
    budget.tick();
  }, 1000).unref();
  const metrics = new Metrics(budget);
  const grpc = createGrpcServer(options, { budget, metrics, log });
  addFunctionService(grpc, run, metrics, log);

  const gate = createGate(grpc, options.security, metrics, log);
  const sockets = new Set<Socket>();
  const listener = createServer({ noDelay: true, keepAlive: true }, (socket) => {
    sockets.add(socket.once('close', () => sockets.delete(socket)));
    gate.accept(socket);
  });
  const monitoring = createMonitoringServer(metrics.registry, () => listener.listening);

  async function drain(): Promise<void> {
    // grpc-js reports back too early: closing a socket before its peer does resets it, and loses responses.
    const disconnected = new Promise((resolve) => listener.close(resolve));
    gate.close?.();
    grpc.tryShutdown(() => undefined);
    await Promise.race([disconnected, sleep(GRACE_MS, undefined, { ref: false })]);
    // grpc.forceShutdown() would only half-close these, and then wait for the peer.
    for (const socket of sockets) socket.destroy();
    monitoring.close().closeAllConnections();
    clearInterval(clock);
  }

  try {
    const address = await listen(listener, options.address, 'gRPC', options.network);
    const metricsAddress = options.metricsAddress && (await listen(monitoring, options.metricsAddress, 'metrics'));
    if (metricsAddress) collectDefaultMetrics({ register: metrics.registry });
    for (const server of [listener, monitoring]) {
      server.on('error', ({ message }: Error) => {
        log.error({ problem: message }, 'Cannot accept a connection');
      });
    }
    return { address, metricsAddress, drain };
  } catch (error) {
    await drain();
    throw error;
  }
}

function createGrpcServer({ maxRequestBytes, maxConnectionAgeMs }: ServerOptions, admission: Admission): GrpcServer {
  return new GrpcServer({
    interceptors: [(_, call) => new BudgetedCall(call, admission)],
    'grpc.max_receive_message_length': maxRequestBytes,
    // Crossplane looks for new replicas only when it has to reconnect.
    'grpc.max_connection_age_ms': maxConnectionAgeMs,
    'grpc.max_connection_age_grace_ms': RECONNECT_GRACE_MS,
    'grpc.enable_channelz': 0,
  });
}

/** What a new connection goes through on its way to gRPC. */
interface Gate {
  accept(socket: Socket): void;
  close?(): void;
}

function createGate(grpc: GrpcServer, security: ServerOptions['security'], metrics: Metrics, log: Logger): Gate {
  // "Insecure" to grpc-js only: it is handed sockets on which TLS is already done.
  const injector = grpc.createConnectionInjector(ServerCredentials.createInsecure());
  const admit = (socket: Socket): void => {
    injector.injectConnection(socket);
  };
  if (security === 'insecure') return { accept: admit };
  return new MutualTls(security.certificatesDirectory, admit, metrics, log);
}
