// Changes after which a managed resource stands for another object in AWS. The provider then abandons the one that it
// has, and creates the other, empty, if it does not find it.
import { EXTERNAL_NAME } from '../model/annotations.ts';
import { asText, getIn, isBlank, isEqual, type Json, type Path } from '../model/json.ts';
import { composerShareOf } from '../model/managed-fields.ts';
import { FOR_PROVIDER, type Manifest } from '../model/manifest.ts';
import { allows } from '../model/policies.ts';
import { linkOf } from '../model/references.ts';
import { hasRevisions } from './ecs/revisions.ts';
import { failuresOf } from './errors.ts';
import { isLikelyInAws, mayExist } from './existence.ts';
import { factsOf, fieldFacts } from './facts/index.ts';
import { isSameName, providerConfigOf } from './identity.ts';
import { parentFieldsOf } from './naming.ts';

export interface Repointing {
  /** `providerConfigRef`, `region`, `externalName`, or a field of `forProvider` that is part of the ID. */
  readonly field: string;
  /** `none` if the field goes blank. */
  readonly value: string;
  /** From the manifest's root. */
  readonly path: Path;
}

/** What is part of the identity of every kind. */
export const PLACE_AND_NAME: readonly string[] = ['providerConfigRef', 'region', 'externalName'];

const WRITES = ['Create', 'Update', 'Delete'] as const;
const NAME = ['metadata', 'annotations', EXTERNAL_NAME];
const PROVIDER_CONFIG = ['spec', 'providerConfigRef'];

/** `desired` is `authored` with the rules' edits. */
export function repointings(desired: Manifest, observed: Manifest | undefined, authored = desired): Repointing[] {
  if (!factsOf(desired) || !observed?.isOfSameType(desired)) return [];
  // A rule that sets the external name knows the object. A TaskDefinition's is only its family.
  const isNamedByAuthor = desired === authored || desired.text(...NAME) === authored.text(...NAME);
  const changes = [
    otherProviderConfig(desired, observed),
    otherRegion(desired, observed),
    isNamedByAuthor && !hasRevisions(desired) ? otherName(desired, observed) : undefined,
    ...idFieldsOf(desired, observed).map((field) => otherIdField(desired, observed, field)),
  ].filter((change) => change !== undefined);
  if (changes.length === 0 || !mayWrite(desired)) return [];
  if (isLikelyInAws(observed, desired)) return changes;
  // Nothing tells whether the provider has looked yet. While its calls fail, another region may be the fix.
  return mayExist(observed) && failuresOf(observed).length === 0
    ? changes.filter(({ field }) => field === 'region')
    : [];
}

/** No policy at all is a pause, after which a change would take effect unseen. */
export function mayWrite(desired: Manifest): boolean {
  return desired.policies.length === 0 || WRITES.some((action) => allows(desired, action));
}

function repointing(field: string, value: Json | undefined, path: Path = [...FOR_PROVIDER, field]): Repointing {
  return { field, value: isBlank(value) ? 'none' : (asText(value) ?? JSON.stringify(value)), path };
}

/** Under server-side apply, a field that the Composition leaves out goes only if nobody else wrote it. */
function isDropped(observed: Manifest, path: readonly string[]): boolean {
  return composerShareOf(observed, path) === 'sole';
}

export function otherProviderConfig(desired: Manifest, observed: Manifest): Repointing | undefined {
  const [wanted, live] = [providerConfigOf(desired), providerConfigOf(observed)];
  if (isEqual(wanted, live)) return undefined;
  const applies =
    desired.get(...PROVIDER_CONFIG, 'name') !== undefined || isDropped(observed, [...PROVIDER_CONFIG, 'name']);
  return applies ? repointing('providerConfigRef', wanted.name, PROVIDER_CONFIG) : undefined;
}

/** Each API group has provider configs of its own, and only one of the same name is likely to be the same account. */
export function otherProviderConfigName(successor: Manifest, old: Manifest): Repointing | undefined {
  const [wanted, live] = [successor, old].map((one) => providerConfigOf(one).name);
  return wanted === live ? undefined : repointing('providerConfigRef', wanted, PROVIDER_CONFIG);
}

function otherRegion(desired: Manifest, observed: Manifest): Repointing | undefined {
  const [stated, live] = [desired.forProvider('region'), observed.forProvider('region')];
  // The region of a global service says only where the provider sends its calls.
  if (stated === live || fieldFacts(desired, 'region')?.immutable !== 'always') return undefined;
  const actual = asText(observed.atProvider('region')) ?? live;
  if (!actual || stated === actual) return undefined;
  return stated !== undefined || isDropped(observed, [...FOR_PROVIDER, 'region'])
    ? repointing('region', stated)
    : undefined;
}

function otherName(desired: Manifest, observed: Manifest): Repointing | undefined {
  const [stated, saved] = [desired.annotation(EXTERNAL_NAME), observed.annotation(EXTERNAL_NAME)];
  const facts = factsOf(desired);
  if (stated === saved || facts?.externalName === 'derived') return undefined;
  // Without an external name, the provider takes the object's own for a kind that users name.
  const fallback = facts?.externalName === 'user' ? observed.name : undefined;
  const wanted = stated ?? fallback;
  const live = saved ?? fallback ?? (facts?.externalNameIsId ? asText(observed.atProvider('id')) : undefined);
  if (!live || wanted === live) return undefined;
  if (desired.get(...NAME) === undefined && !isDropped(observed, NAME)) return undefined;
  // Custom code may write the name back in a form of its own.
  if (facts?.externalName === 'custom' && composerShareOf(observed, NAME) === 'none') return undefined;
  // To go back to the object that the status describes takes back a change that got through.
  const known = [live, observed.atProvider('id'), observed.atProvider('arn')].flatMap((one) => asText(one) ?? []);
  if (wanted && known.some((name) => isSameName(desired, wanted, name))) return undefined;
  return repointing('externalName', stated, NAME);
}

/** Those that name the parent, and the changed ones from which the provider has put the ID together. */
function idFieldsOf(desired: Manifest, observed: Manifest): readonly string[] {
  const parents = parentFieldsOf(desired);
  if (factsOf(desired)?.externalName !== 'derived') return parents;
  const isInId = (field: string): boolean => {
    const value = asText(observed.forProvider(field));
    const id = observed.annotation(EXTERNAL_NAME) ?? asText(observed.atProvider('id')) ?? '';
    return fieldFacts(desired, field)?.immutable === 'always' && value !== undefined && id.includes(value);
  };
  const changed = Object.keys(desired.unappliedTo(observed)).filter((field) => field !== 'region' && isInId(field));
  return [...new Set([...parents, ...changed])];
}

function otherIdField(desired: Manifest, observed: Manifest, field: string): Repointing | undefined {
  const [stated, live] = [desired.forProvider(field), observed.forProvider(field)];
  if (isBlank(live) || isEqual(stated, live)) return undefined;
  if (isBlank(stated)) {
    if (desired.parameter(`${field}Ref`) ?? desired.parameter(`${field}Selector`))
      return otherReference(desired, observed, field);
    // AWS calls the cluster or the bus that needs no naming "default", and no Glue catalog means the account's own.
    if (live === 'default' || field === 'catalogId') return undefined;
    return stated === '' || isDropped(observed, [...FOR_PROVIDER, field]) ? repointing(field, stated) : undefined;
  }
  const textOf = (value: Json | undefined): string => repointing(field, value).value;
  const isKnown = [live, observed.atProvider(field)].some((one) => isSameName(desired, textOf(stated), textOf(one)));
  return isKnown ? undefined : repointing(field, stated);
}

/** The provider follows a changed reference only if it is told to resolve it every time. */
function otherReference(desired: Manifest, observed: Manifest, field: string): Repointing | undefined {
  const [wanted, live] = [desired, observed].map((one) => linkOf(one, field).reference?.name);
  const isFollowed = getIn(desired.forProvider(`${field}Ref`), ['policy', 'resolve']) === 'Always';
  return isFollowed && wanted && live && wanted !== live ? repointing(`${field}Ref`, wanted) : undefined;
}
