import { printable } from '../model/prose.ts';

/** A fault in the arguments or the files, which is printed without a stack trace. */
export class UsageError extends Error {}

/** A file was read to its end, but is neither YAML nor JSON. */
export class SyntaxFault extends UsageError {}

/** The cause must not quote a file's values, which may be secrets. */
export function unreadable(place: string, cause: string, Fault = UsageError): UsageError {
  return new Fault(printable(`${place}: ${cause}`));
}

/** For input that the step would answer with a Fatal result, which has a line for each problem. */
export function invalidStep(fatal: string): UsageError {
  return new UsageError(fatal.split('\n').map(printable).join('\n  '));
}

/** Why one XR cannot be planned, as whole sentences. It fails the plan, and the other XRs are still planned. */
export class Unplannable extends Error {}
