// What a rule or a blueprint can ask for a key. The resolver decides what the response then says.
import { fieldFacts } from '../aws/facts/index.ts';
import { PAUSED } from '../model/annotations.ts';
import { keysIn } from '../model/json.ts';
import { composerShareOf } from '../model/managed-fields.ts';
import { FOR_PROVIDER, type Manifest } from '../model/manifest.ts';
import { deletable, isOrphaned, orphaned, POLICIES } from '../model/policies.ts';
import { isObserved, type Edit, type ObservedResource, type Resource } from '../model/resource.ts';

/** The observed object to emit again. It is paused as the author now asks, and never more deletable. */
export function asObserved({ observed, authored }: Pick<ObservedResource, 'observed' | 'authored'>): Manifest {
  // The provider resolves "" in a field that has a reference to null, which the API server refuses.
  const unresolvable = keysIn(observed.get(...FOR_PROVIDER)).filter(
    (field) => observed.forProvider(field) === '' && fieldFacts(observed, field)?.refersTo,
  );
  const whole = observed.asDesired().withoutParameter(...unresolvable);
  // Applying a stale copy of a person's pause would undo its end.
  const isPausedByOthers = composerShareOf(observed, ['metadata', 'annotations', PAUSED]) === 'none';
  const copy = isPausedByOthers ? whole.withAnnotation(PAUSED, undefined) : whole;
  if (!authored || !observed.isOfSameType(authored)) return copy;
  // An empty list of policies is a pause too.
  const isEitherIdle = copy.policies.length === 0 || authored.policies.length === 0;
  const resumed = isEitherIdle ? copy.with(POLICIES, authored.get(...POLICIES)) : copy;
  return (isOrphaned(authored) ? orphaned(resumed) : resumed).withAnnotation(PAUSED, authored.annotation(PAUSED));
}

/** Applies `manifest`, which lacks part of what the author asked for. */
export function hold(manifest: Manifest): Edit {
  return { manifest, holds: true };
}

/** Applies none of what the author asked for: keeps the resource as observed, or withholds it if it is new. */
export function holdBack(resource: Resource): Edit {
  return { ...keep(isObserved(resource) ? asObserved(resource) : undefined), holds: true };
}

/** Makes a hold go on if the mode becomes Audit. */
export function lasting(edit: Edit, keptAs = 'true'): Edit {
  return { ...edit, keptAs };
}

/** Emits `manifest`, whether or not a step composes the key. */
export function keep(manifest: Manifest | undefined): Edit {
  return { request: { to: 'keep', manifest } };
}

/** Deletes the resource once it is like `prepared`. Crossplane deletes before it applies, so that may take two passes. */
export function retire(prepared: Manifest): Edit {
  return { request: { to: 'retire', manifest: prepared } };
}

/** Deletes the resource, and leaves AWS alone. */
export function retireAsOrphan(resource: ObservedResource): Edit {
  const copy = resource.observed.asDesired();
  return retire(isOrphaned(copy) ? copy : orphaned(asObserved(resource)));
}

/** Deletes an orphaned resource, and what it stands for in AWS. */
export function revoke(resource: ObservedResource): Edit {
  return retire(deletable(asObserved(resource)));
}

/** Whether no step composes the resource any more, and nobody has allowed its deletion. */
export function hasVanished(resource: Resource): resource is ObservedResource {
  return resource.isUnclaimed && resource.mayBeKept;
}
