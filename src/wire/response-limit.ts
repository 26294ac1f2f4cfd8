// Crossplane refuses a response that is too large with an error that names neither the XR's size nor a way out.
import { RunFunctionRequest } from '@crossplane-org/function-sdk-typescript';
import { fatalOutcome, type Outcome } from '../engine/pass.ts';
import type { Composition } from '../model/composition.ts';
import { count } from '../model/prose.ts';
import { Request } from './request.ts';
import { writeResponse } from './response.ts';

const MIB = 1024 * 1024;
/** The default of grpc-go's client, which Crossplane has no flag to change. */
export const MAX_RESPONSE_BYTES = 4 * MIB;

export interface Answer {
  readonly response: Uint8Array;
  readonly outcome: Outcome;
  /** The size of the response that a Fatal result had to replace. */
  readonly oversizedBytes?: number;
}

/** A response that Crossplane will accept. The desired state is never cut, because what it lacks is deleted. */
export function answer(request: Request, outcome: Outcome, composition?: Composition): Answer {
  const whole = writeResponse(request, outcome, composition);
  if (whole.length <= MAX_RESPONSE_BYTES) return { response: whole, outcome };
  if (!composition) return { response: fatalAlone(request, outcome), outcome };

  // The results only repeat the findings as events. The condition still has the worst of them.
  const quiet = writeResponse(request, { ...outcome, isNews: false }, composition);
  if (quiet.length <= MAX_RESPONSE_BYTES) return { response: quiet, outcome };

  const fatal = fatalOutcome(outcome.composite, tooLarge(quiet.length, composition));
  return { response: fatalAlone(request, fatal), outcome: fatal, oversizedBytes: quiet.length };
}

/** Crossplane stops at a Fatal result before it applies or deletes anything, so the desired state can be left out. */
function fatalAlone({ tag }: Request, fatal: Outcome): Uint8Array {
  const onlyTag = RunFunctionRequest.encode(RunFunctionRequest.create({ meta: { tag } })).finish();
  return writeResponse(new Request(onlyTag), fatal);
}

function tooLarge(bytes: number, { resources }: Composition): string {
  const emitted = resources.filter(({ isEmitted }) => isEmitted);
  const kept = emitted.filter(({ authored }) => !authored);
  const size = (Math.ceil((10 * bytes) / MIB) / 10).toFixed(1);
  return [
    `The response is too large: with ${count(emitted.length, 'resource')} it would take ${size} MiB,`,
    `and Crossplane accepts at most ${MAX_RESPONSE_BYTES / MIB} MiB. Nothing is applied or deleted.`,
    kept.length > 0
      ? `It keeps ${count(kept.length, 'key')} that no step composes any more. Rename or remove fewer keys at a time.`
      : 'Compose fewer or smaller resources in one XR.',
  ].join(' ');
}
