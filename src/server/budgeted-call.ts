import { constants, type Http2Session, type ServerHttp2Stream } from 'node:http2';
import { ServerInterceptingCall, type ServerInterceptingCallInterface, status } from '@grpc/grpc-js';
import type { Logger } from 'pino';
import { type Budget, type Caller, type DropReason, MAIN_BYTES, STALL_SECONDS, WINDOW_BYTES } from './budget.ts';
import type { Metrics } from './metrics.ts';

/** A gRPC message starts with a byte that says whether it is compressed, and then its length. */
const PREFIX_BYTES = 5;
/** DEFLATE spends at least two bits on a run of 258 bytes, so no request inflates by more than this. */
const MAX_INFLATION = 1032;

const DROPS = {
  QueueFull: {
    code: status.RESOURCE_EXHAUSTED,
    details: 'function-aws-converge is overloaded: too many calls are already waiting. Try again, or add replicas.',
  },
  Stalled: {
    code: status.UNAVAILABLE,
    details: `function-aws-converge dropped this call: it stalled for ${STALL_SECONDS} seconds while other calls were waiting.`,
  },
} satisfies Record<DropReason, unknown>;

export interface Admission {
  budget: Budget;
  metrics: Metrics;
  log: Logger;
}

/** A call under the budget. While it waits it is not read, so HTTP/2's flow control holds its sender back. */
export class BudgetedCall extends ServerInterceptingCall implements Caller {
  private readonly stream: ServerHttp2Stream;
  /** What is still to come of the request, once its prefix has been read. */
  private unreadBytes?: number;
  private endWait?: () => void;

  constructor(
    call: ServerInterceptingCallInterface,
    private readonly admission: Admission,
  ) {
    super(call, {
      start: (next) => {
        // Despite its name, grpc-js calls this however the call ends.
        next({
          onCancel: () => {
            this.end();
          },
        });
      },
    });
    // This field is private. The public interface can delay a call, but shows its size only once all of it is in memory.
    this.stream = (call as unknown as { stream: ServerHttp2Stream }).stream;
    widenWindows(this.stream.session);
    // A stream does not flow while it has a listener for 'readable', so grpc-js gets only what `readPrefix` reads.
    this.stream.on('readable', this.readPrefix).prependListener('data', this.noteChunk);
  }

  override sendMessage(response: Uint8Array, onSent: () => void): void {
    this.admission.budget.noteResponse(this, response.length);
    super.sendMessage(response, onSent);
  }

  wait(): void {
    this.endWait = this.admission.metrics.waits.startTimer();
  }

  proceed(): void {
    this.endWait?.();
    this.stream.off('readable', this.readPrefix);
  }

  drop(reason: DropReason): void {
    this.admission.metrics.drops.inc({ reason });
    this.admission.log.warn({ peer: this.getPeer(), reason }, 'Dropped a call');
    // A status would queue behind the response that the caller is not reading.
    const isResponding = this.stream.headersSent;
    if (!isResponding) this.sendStatus(DROPS[reason]);
    this.stream.close(isResponding ? constants.NGHTTP2_CANCEL : constants.NGHTTP2_NO_ERROR);
  }

  private readonly readPrefix = (): void => {
    if (this.unreadBytes !== undefined) return;
    const prefix = this.stream.read(PREFIX_BYTES) as Buffer | null;
    // If the length is over the limit, grpc-js has already answered.
    if (prefix?.length !== PREFIX_BYTES || this.stream.headersSent) return;
    const length = prefix.readUInt32BE(1);
    this.unreadBytes = length;
    this.admission.budget.reserve(this, prefix[0] === 0 ? length : length * MAX_INFLATION, length);
  };

  private readonly noteChunk = ({ length }: Buffer): void => {
    if (this.unreadBytes === undefined) return;
    this.unreadBytes -= length;
    this.admission.budget.noteProgress(this, length);
    // grpc-js would read and inflate a second message before it refused it, and nothing is reserved for that.
    if (this.unreadBytes < 0) this.sendStatus({ code: status.UNIMPLEMENTED, details: 'A call takes one request.' });
  };

  private end(): void {
    this.admission.budget.release(this);
    // Node frees a stream only once it has been read to its end.
    this.stream.off('readable', this.readPrefix).resume();
  }
}

const widened = new WeakSet<Http2Session>();

/** grpc-js has no option for this on a server. */
function widenWindows(session: Http2Session | undefined): void {
  if (!session || widened.has(session)) return;
  widened.add(session);
  session.settings({ initialWindowSize: WINDOW_BYTES });
  session.setLocalWindowSize(MAIN_BYTES);
}
