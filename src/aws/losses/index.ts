// What a new spec would destroy in a resource that stays, and which protections it would lift.
import { groupByEach } from '../../model/collections.ts';
import { isBlank, isEqual, type Json } from '../../model/json.ts';
import { composerShareOf } from '../../model/managed-fields.ts';
import { FOR_PROVIDER, type Manifest } from '../../model/manifest.ts';
import { allows } from '../../model/policies.ts';
import { isLikelyInAws } from '../existence.ts';
import { fieldFacts, typeOf } from '../facts/index.ts';
import { wordsOf } from '../kinds.ts';
import { WEAKER, type Change, type Loss } from './harms.ts';
import { DESTROYING, SUBJECTS, WEAKENING, type Subject, type Watched } from './tables.ts';

export type { Loss };

const kindsOf = ({ kinds }: Watched): string[] => wordsOf(kinds);
const destroying = groupByEach(DESTROYING, kindsOf);
const weakening = groupByEach(WEAKENING, kindsOf);
const expirable = new Set(Array.from(SUBJECTS.values(), ({ kind }) => kind));

/** What applying `desired` would destroy in the object that `observed` stands for. */
export function lossesInPlace(desired: Manifest, observed: Manifest): Loss[] {
  return (destroying.get(typeOf(desired)) ?? []).flatMap(({ field, harm }) => {
    const change = changeOf(desired, observed, field);
    const loss = change && harm.of(change);
    return loss ? { field: topOf(field), what: loss.what, value: change.isStated ? loss.value : 'none' } : [];
  });
}

export function subjectOf(policy: Manifest): Subject | undefined {
  return policy.aws && SUBJECTS.get(typeOf(policy));
}

/** Whether a policy of another kind can expire this resource's data. */
export function isExpirable(manifest: Manifest): boolean {
  return manifest.aws !== undefined && expirable.has(typeOf(manifest));
}

/** What `policy` would destroy in `data`, which has been under `former` or under no policy of this XR. */
export function lossesOfNewPolicy(policy: Manifest, data: Manifest, former: Manifest | undefined): Loss[] {
  const { reportedAs } = subjectOf(policy) ?? {};
  // Rules that were made outside Crossplane may be in force already.
  const reported = reportedAs ? [data.atProvider(reportedAs) ?? null] : [];
  const harms = allows(policy, 'Create') || allows(policy, 'Update') ? destroying.get(typeOf(policy)) : undefined;
  return (harms ?? []).flatMap(({ field, harm }) => {
    const from = [former?.parameter(field) ?? null, ...reported];
    const loss = harm.of({ from, to: policy.parameter(field) ?? null, isStated: true });
    return loss ? { field, ...loss } : [];
  });
}

/** The top-level fields by which applying `desired` lifts a protection, and destroys nothing yet. */
export function weakenedProtections(desired: Manifest, observed: Manifest): string[] {
  const fields = (weakening.get(typeOf(desired)) ?? []).flatMap(({ field, when }) => {
    const change = changeOf(desired, observed, field);
    return change && WEAKER[when](change) ? topOf(field) : [];
  });
  return [...new Set(fields)];
}

const topOf = (field: string): string => field.split('.', 1)[0] ?? field;

/** Undefined unless applying `desired` gives the provider a new value to enforce on an object that exists. */
function changeOf(desired: Manifest, observed: Manifest, field: string): Change | undefined {
  const isEnforced = allows(observed, 'Update');
  if ((isEnforced && !isEdited(desired, observed, topOf(field))) || !allows(desired, 'Update')) return undefined;
  if (typeOf(observed) !== typeOf(desired) || !isLikelyInAws(observed, desired)) return undefined;

  const [stated, inSpec, inAws] = [desired.forProvider(field), observed.forProvider(field), observed.atProvider(field)];
  const unset = valueWhenUnset(desired, field);
  const staying = stated ?? (isRemoved(desired, observed, field) ? undefined : inSpec);
  const to = isBlank(staying) ? unset : staying;
  // Without a status or a value in the live spec, AWS has what the provider enforces in their place.
  const known = (isEnforced ? [inAws, inSpec] : [inAws ?? inSpec]).filter((value) => value !== undefined);
  // An observed state that was written for a render may have no spec at all.
  const isUnset = known.length === 0 && isEnforced && observed.get('spec') !== undefined;
  const from = isUnset && unset !== undefined ? [unset] : known;
  return to === undefined || from.length === 0 ? undefined : { from, to, isStated: !isBlank(staying) };
}

function isEdited(desired: Manifest, observed: Manifest, name: string): boolean {
  return !isEqual(desired.forProvider(name), observed.forProvider(name));
}

/** What the provider enforces where the spec lacks the field. Undefined if it leaves AWS's value alone. */
function valueWhenUnset(desired: Manifest, field: string): Json | undefined {
  const [top, facts] = [topOf(field), fieldFacts(desired, field)];
  const isLeftToAws = desired.forProvider(top) === undefined && fieldFacts(desired, top)?.computed;
  if (!facts || facts.computed || isLeftToAws || desired.initProvider(field) !== undefined) return undefined;
  return facts.default ?? null;
}

/** Whether a field that `desired` omits leaves the live spec. A block that is a list is replaced whole. */
function isRemoved(desired: Manifest, observed: Manifest, field: string): boolean {
  const top = topOf(field);
  if (Array.isArray(desired.forProvider(top))) return true;
  const path = Array.isArray(observed.forProvider(top)) ? [top] : field.split('.');
  return composerShareOf(observed, [...FOR_PROVIDER, ...path]) === 'sole';
}
