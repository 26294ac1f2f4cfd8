// One folder of examples/, run pass after pass through the function's own engine.
import { existsSync } from 'node:fs';
import { readProposal } from '../../src/cli/files/inputs.ts';
import { runPass, type Outcome, type Step } from '../../src/engine/pass.ts';
import type { Composition } from '../../src/model/composition.ts';
import type { JsonObject } from '../../src/model/json.ts';
import type { Manifest } from '../../src/model/manifest.ts';
import { stepOf } from '../../src/offline/stack.ts';
import { compositionOf } from '../plain-composition.ts';
import type { Mock } from './mock.ts';

const MAX_PASSES = 10;

export interface Pass {
  readonly composition: Composition;
  readonly outcome: Outcome;
}

export class Example {
  xr: Manifest;
  input: JsonObject | undefined;
  /** What the earlier steps compose. */
  desired: Record<string, JsonObject>;
  observed: Record<string, JsonObject>;
  readonly #step: Step;

  constructor(name: string) {
    const path = (file: string): string => `examples/${name}/${file}.yaml`;
    const ifThere = (file: string): string[] | undefined => (existsSync(path(file)) ? [path(file)] : undefined);
    const proposal = readProposal({
      xr: path('xr'),
      composition: path('composition'),
      desired: ifThere('desired'),
      observed: ifThere('observed'),
    });
    this.#step = stepOf(proposal);
    this.xr = this.#step.composition.composite.observed;
    this.input = this.#step.input;
    this.desired = this.#objects('authored');
    this.observed = this.#objects('observed');
  }

  pass(): Pass {
    const composition = compositionOf({ xr: this.xr.toJSON(), desired: this.desired, observed: this.observed });
    const outcome = runPass({ ...this.#step, input: this.input, composition });
    if (outcome.fatal !== undefined) throw new Error(outcome.fatal);
    return { composition, outcome };
  }

  /** Every pass until the XR has converged, with the mock applying each. */
  settle(mock: Mock): Pass[] {
    const passes: Pass[] = [];
    while (passes.at(-1)?.outcome.state !== 'Converged') {
      if (passes.length === MAX_PASSES)
        throw new Error(`Not converged: ${passes.at(-1)?.outcome.condition.message ?? ''}`);
      const pass = this.pass();
      this.observed = mock.apply(pass.composition);
      this.xr = this.xr.with(['status'], pass.composition.composite.desired.get('status'));
      passes.push(pass);
    }
    return passes;
  }

  #objects(side: 'authored' | 'observed'): Record<string, JsonObject> {
    return Object.fromEntries(
      this.#step.composition.resources.flatMap((one) => (one[side] ? [[one.key, one[side].toJSON()]] : [])),
    );
  }
}
