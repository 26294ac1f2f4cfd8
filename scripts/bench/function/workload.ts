// Requests for a healthy XR on which the function has been running for a while.
import { RunFunctionRequest } from '@crossplane-org/function-sdk-typescript';
import { INPUT_API_VERSION } from '../../../src/engine/input.ts';
import { runPass } from '../../../src/engine/pass.ts';
import { CONDITION_TYPE } from '../../../src/model/composite.ts';
import { asObject, isEqual, isObject, mapFields, type Json, type JsonObject } from '../../../src/model/json.ts';
import { compositionOf } from '../../plain-composition.ts';
import { observe, XR } from './observe.ts';
import type { Make } from './resources.ts';

export type Resources = Record<string, JsonObject>;

const MOST_PASSES = 12;

/** All that a request holds. */
export interface World {
  readonly xr: JsonObject;
  readonly input: JsonObject;
  readonly desired: Resources;
  readonly observed: Resources;
}

/** A new XR, on which every rule is on. */
export function worldOf(make: Make, count: number): World {
  const desired = Object.fromEntries(Array.from({ length: count }, (_, i) => [`resource-${i}`, make(i)]));
  return { xr: XR, input: { apiVersion: INPUT_API_VERSION, kind: 'Input' }, desired, observed: {} };
}

/** The same once everything is created and Ready. */
export function settled(world: World, worst: 'Converged' | 'Progressing' = 'Converged'): World {
  let { xr, observed } = world;
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const composition = compositionOf({ ...world, xr, observed });
    const { state, message } = runPass({ composition, input: world.input }).condition;
    const conditions = [{ type: CONDITION_TYPE, status: 'True', reason: state, message }];
    xr = { ...xr, status: { ...asObject(composition.composite.desired.get('status')), conditions } };
    const emitted = composition.resources.filter(({ isEmitted }) => isEmitted);
    const before = observed;
    observed = observe(emitted);
    if (['Converged', worst].includes(state) && isEqual(before, observed)) return { ...world, xr, observed };
  }
  throw new Error(`The workload does not settle: ${JSON.stringify(xr.status)}`);
}

/** The same XR as function-patch-and-transform is asked to compose it, with one patch for each resource. */
export function asPatchAndTransform({ desired, ...world }: World): World {
  const patch = { type: 'FromCompositeFieldPath', fromFieldPath: 'spec.size', toFieldPath: 'metadata.labels.size' };
  const resources = Object.entries(desired).map(([name, base]) => ({ name, base, patches: [patch] }));
  return { ...world, desired: {}, input: { apiVersion: 'pt.fn.crossplane.io/v1beta1', kind: 'Resources', resources } };
}

let turn = 0;

/** Crossplane writes a map's fields in any order, so equal objects are seldom the same bytes. */
function shuffled(value: Json): Json {
  if (Array.isArray(value)) return value.map(shuffled);
  if (!isObject(value)) return value;
  const fields = Object.entries(mapFields(value, shuffled));
  const cut = (turn = (turn * 31 + 7) % 1009) % (fields.length || 1);
  return Object.fromEntries([...fields.slice(cut), ...fields.slice(0, cut)]);
}

export function encode({ xr, input, desired, observed }: World): Buffer {
  const wrap = (resources: Resources): Record<string, { resource: JsonObject }> =>
    Object.fromEntries(
      Object.entries(resources).map(([key, resource]) => [key, { resource: asObject(shuffled(resource)) ?? {} }]),
    );
  const request = {
    meta: { tag: 'bench' },
    input,
    observed: { composite: { resource: xr }, resources: wrap(observed) },
    desired: { resources: wrap(desired) },
  };
  return Buffer.from(RunFunctionRequest.encode(RunFunctionRequest.fromPartial(request)).finish());
}
