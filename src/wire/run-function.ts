import { fatalOutcome, runPass } from '../engine/pass.ts';
import { RequestTooLarge } from './errors.ts';
import { Request } from './request.ts';
import { answer, type Answer } from './response-limit.ts';

export interface Call extends Answer {
  readonly tag: string;
}

/** One RunFunction call, from bytes to bytes. Throws an UnreadableSource if not even a Fatal result can be made of them. */
export function runFunction(bytes: Uint8Array): Call {
  const request = new Request(bytes);
  const { tag } = request;
  try {
    const step = request.toStep();
    const outcome = runPass(step);
    const edited = outcome.state === 'Fatal' ? undefined : step.composition;
    return { tag, ...answer(request, outcome, edited) };
  } catch (error) {
    if (!(error instanceof RequestTooLarge)) throw error;
    const outcome = fatalOutcome({ kind: '', name: '' }, `The request is too large: ${error.message}.`);
    return { tag, ...answer(request, outcome) };
  }
}
