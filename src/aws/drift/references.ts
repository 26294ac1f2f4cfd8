// The provider resolves a reference only while its field is empty, so it ignores a later change and reports nothing.
// See https://github.com/crossplane-contrib/provider-upjet-aws/issues/1762.
import type { Composition } from '../../model/composition.ts';
import {
  asObject,
  formatPath,
  getIn,
  isAbsent,
  isEqual,
  keysIn,
  omit,
  textsIn,
  type Json,
  type JsonObject,
  type Path,
} from '../../model/json.ts';
import { appliedFields, removableFields } from '../../model/managed-fields.ts';
import { FOR_PROVIDER } from '../../model/manifest.ts';
import { resolvesAlways } from '../../model/references.ts';
import type { ObservedResource } from '../../model/resource.ts';
import { valueAt } from '../../model/shapes.ts';
import { isInitial } from '../authorship.ts';
import { isInAws } from '../existence.ts';
import { Evidence, liveTargets } from './evidence.ts';
import { namesOf, slotsOf, type Side, type Slot } from './links.ts';

export interface IgnoredReference {
  /** The reference or the selector that the author states, or has removed. */
  readonly link: Path;
  readonly filled: Path;
  /** What the provider wrote. Once that is removed, it resolves the link again. */
  readonly resolved: readonly Path[];
  /** False if the link has changed, but may still mean the same resource outside the XR. */
  readonly isCertain: boolean;
  readonly isRemoved: boolean;
  readonly isImmutable: boolean;
  /** What a later pass must know, if it cannot see the change for itself. */
  readonly origin?: Origin;
}

/** The values in a field, and the link that they came from. */
interface Origin extends JsonObject {
  readonly values: string[];
  readonly names: string[];
  readonly selector: JsonObject | undefined;
}

const TASK_DEFINITIONS = 'ecs/TaskDefinition';

/** `origins` is what earlier passes returned, by the path of the filled field. */
export function ignoredReferences(
  resource: ObservedResource,
  composition: Composition,
  origins: Json | undefined,
): IgnoredReference[] {
  const { observed } = resource;
  return slotsOf(resource).flatMap((slot): IgnoredReference | [] => {
    const { paths, stated, live, values } = slot;
    // Beside a selector, the provider does not read the policy of a reference.
    if ((stated.selector ? [stated.selector] : stated.references).some(resolvesAlways)) return [];
    // The rule for task definitions moves their consumers itself, and knows when CI has deployed another revision.
    if (slot.facts?.refersTo === TASK_DEFINITIONS && composition.indexed(liveTargets).has(TASK_DEFINITIONS)) return [];
    const isRemoved = !isLinked(stated);
    const recorded = origins && getIn(origins, [formatPath(paths.filled)]);
    const isRecorded = isEqual(getIn(recorded, ['values']), values);
    if (isRemoved && !isLinked(live) && !isRecorded) return [];
    if (slot.isInAtomicList && (isRemoved || isEdited(stated, originOf(live, values)))) return [];

    const origin = isRecorded ? originIn(recorded, values) : originOf(live, values);
    const isChanged = isRemoved ? isRemoval(slot, resource, isRecorded) : isEdited(stated, origin);
    const verdict = isRemoved ? 'unknown' : new Evidence(slot, isChanged, resource, composition).verdict;
    const isCertain = verdict === 'differs' || isChanged;
    if (verdict === 'agrees' || !(isCertain || isRestated(slot, origin))) return [];
    // A value that only the Composition wrote goes with this apply, and the provider then resolves the link.
    if (textsIn(inSpec(removableFields(observed), paths.filled)).length > 0) return [];

    const isSelected = stated.references.length === 0 && live.references.length > 0 && live.selector !== undefined;
    const hasSelector = (isRemoved ? origin : stated).selector !== undefined;
    return {
      link: hasSelector ? paths.selector : paths.reference,
      filled: paths.filled,
      resolved: isSelected ? [paths.filled, paths.reference] : [paths.filled],
      isCertain,
      isRemoved,
      isImmutable: slot.facts?.immutable === 'always' && isInAws(observed),
      origin: isChanged ? origin : undefined,
    };
  });
}

function inSpec(object: JsonObject | undefined, path: Path): Json | undefined {
  return valueAt(getIn(object, FOR_PROVIDER), path);
}

function isLinked({ references, selector }: Side): boolean {
  return references.length > 0 || selector !== undefined;
}

function originOf(live: Side, values: string[]): Origin {
  return { values, names: namesOf(live), selector: live.selector };
}

function originIn(recorded: Json | undefined, values: string[]): Origin {
  return { values, names: textsIn(getIn(recorded, ['names'])), selector: asObject(getIn(recorded, ['selector'])) };
}

/** Whether the link now asks for another target. A selector surely does only if no object can match it and the old one. */
function isEdited(stated: Side, { names, selector }: Origin): boolean {
  if (stated.references.length > 0) return names.length > 0 && !isEqual(namesOf(stated), names);
  if (isEqual(stated.selector, selector)) return false;
  const termsOf = (one: JsonObject | undefined): JsonObject => ({
    ...asObject(one?.matchLabels),
    '': one?.namespace,
  });
  const [ours, theirs] = [termsOf(stated.selector), termsOf(selector)];
  return keysIn(ours).some((name) => !isAbsent(ours[name]) && !isAbsent(theirs[name]) && ours[name] !== theirs[name]);
}

/** Whether this pass adds a reference, or changes a selector in any way. */
function isRestated({ stated, isInAtomicList }: Slot, { names, selector }: Origin): boolean {
  if (!isLinked(stated) || isInAtomicList) return false;
  if (stated.references.length > 0) return names.length === 0;
  return !isEqual(omit(stated.selector, ['policy']), omit(selector, ['policy']));
}

/** Whether the author took the link away in order to unset its field. A computed field means nothing by being unset. */
function isRemoval({ paths, facts }: Slot, resource: ObservedResource, isRecorded: boolean): boolean {
  const { authored, manifest, observed, origin } = resource;
  const links = [paths.reference, paths.selector];
  if (facts?.computed || facts?.immutable) return false;
  // A blueprint or a rule that leaves a link out knows what becomes of its field.
  if (origin || links.some((path) => !isAbsent(inSpec(authored?.toJSON(), path)))) return false;
  if ([paths.filled, ...links].some((path) => isInitial(manifest, path))) return false;
  return isRecorded || links.some((path) => !isAbsent(inSpec(appliedFields(observed), path)));
}
