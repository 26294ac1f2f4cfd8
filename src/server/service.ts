import { type handleUnaryCall, type Server, status, type StatusObject } from '@grpc/grpc-js';
import type { Logger } from 'pino';
import { traceOf } from '../engine/rule-run.ts';
import { UnreadableSource } from '../model/source.ts';
import type { Call } from '../wire/run-function.ts';
import type { Metrics } from './metrics.ts';

export type RunFunction = (request: Uint8Array) => Call;

/** Crossplane 1.14 to 1.16 call only v1beta1. The messages are the same on the wire. */
const PROTOCOL_VERSIONS = ['v1', 'v1beta1'];

/** Requests and responses stay bytes here, so that `run` decodes only what it reads. */
export function addFunctionService(server: Server, run: RunFunction, metrics: Metrics, log: Logger): void {
  const handle: handleUnaryCall<Uint8Array, Uint8Array> = ({ request }, respond) => {
    const start = performance.now();
    const seconds = (): number => (performance.now() - start) / 1000;
    try {
      const call = run(request);
      metrics.countCall(call.outcome.state, seconds(), call.outcome.findings);
      logCall(log, call, seconds());
      respond(null, call.response);
    } catch (error) {
      metrics.countCall(error instanceof UnreadableSource ? 'Malformed' : 'Error', seconds());
      respond(reportFailure(log, error));
    }
  };

  const toBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  for (const version of PROTOCOL_VERSIONS) {
    const path = `/apiextensions.fn.proto.${version}.FunctionRunnerService/RunFunction`;
    server.register(path, handle, toBuffer, (bytes: Uint8Array) => bytes, 'unary');
  }
}

/** Names and codes only. The messages are on the composite, where RBAC decides who reads them. */
function logCall(log: Logger, { tag, outcome, oversizedBytes }: Call, seconds: number): void {
  const { composite, state, frames } = outcome;
  if (oversizedBytes !== undefined)
    log.warn({ tag, composite, bytes: oversizedBytes }, 'Returned a fatal result; the response was too large');
  else if (state === 'Fatal')
    log.warn({ tag, composite, frames }, "Returned a fatal result; the composite's events say why");
  if (!log.isLevelEnabled('debug')) return;
  const findings = outcome.findings.map(({ rule, code, severity, key }) => ({ rule, code, severity, key }));
  log.debug({ tag, composite, state, findings, seconds }, 'Ran the function');
}

function reportFailure(log: Logger, error: unknown): Partial<StatusObject> {
  if (error instanceof UnreadableSource) {
    log.warn({ problem: error.message }, 'Refused a malformed request');
    return { code: status.INVALID_ARGUMENT, details: error.message };
  }
  log.error({ error: traceOf(error) }, 'Failed to run the function');
  return { code: status.INTERNAL, details: "function-aws-converge failed unexpectedly; its pod's log says where" };
}
