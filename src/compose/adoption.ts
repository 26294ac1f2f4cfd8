// A part whose `overrides` name an object in AWS only observes it, until applying the part would change nothing that
// nobody asked for. The blueprint's defaults are for a new object: on a live one they could lift its protection.
import { differencesOnTakeover, type Difference } from '../aws/compare.ts';
import { hasRevisions } from '../aws/ecs/revisions.ts';
import { ERRORS } from '../aws/errors.ts';
import { isLikelyInAws } from '../aws/existence.ts';
import { fieldFacts } from '../aws/facts/index.ts';
import { ADOPTING, BLUEPRINT_ANNOTATION, EXTERNAL_NAME } from '../model/annotations.ts';
import type { Findings, Statement } from '../model/finding.ts';
import {
  asObject,
  compareText,
  formatPath,
  getIn,
  isObject,
  keysIn,
  mapFields,
  merge,
  type Json,
  type JsonObject,
  type Path,
} from '../model/json.ts';
import { FOR_PROVIDER, type Manifest } from '../model/manifest.ts';
import { allows, POLICIES } from '../model/policies.ts';
import type { Plan, PlannedPart } from './plan.ts';
import { parameterBehind } from './sources.ts';

/** A field that applying the part would change. */
interface Change {
  readonly path: Path;
  readonly how: string;
}

export const ADOPTION_FINDINGS = {
  AdoptionObserving: {
    severity: 'progressing',
    meaning: 'The provider has yet to look at the object to adopt.',
    message: 'This part names an object in AWS, so it is only observed until the provider has reported that object.',
  },
  AdoptionHeld: {
    severity: 'blocked',
    meaning: 'A default or an unstated field would change an adopted object.',
    fields: (changes: readonly Change[]) => changes.map(({ path }) => path),
    message: (changes: readonly Change[], part: string) =>
      'This part is only observed, because adopting its object would change what nobody stated: ' +
      `${changes.map(({ path, how }) => `${formatPath(path)} (${how})`).join(', ')}. State each as you want it, in ` +
      `the XR or in the overrides of "${part}". The part's status.atProvider shows what AWS has.`,
  },
  AdoptionMissed: {
    severity: 'progressing',
    meaning: 'There is nothing to adopt, so the part is created.',
    message: 'AWS has nothing of this name, so the provider creates it.',
    fixes: [ERRORS.nothingToObserve],
  },
} satisfies Findings;

interface Staged {
  readonly manifest: Manifest;
  readonly finding?: Statement<typeof ADOPTION_FINDINGS>;
}

/** The provider writes these, or may not remove them. */
const FOREIGN_TAG = /^(crossplane-|aws:)/;

export function adopting(plan: Plan, part: string, planned: PlannedPart): Staged {
  const { manifest, adoption } = planned;
  const name = plan.site.overridesOf(part).annotation(EXTERNAL_NAME);
  if (name === undefined || hasRevisions(manifest)) return { manifest };
  if (!allows(manifest, 'Update')) return { manifest: manifest.withAnnotation(ADOPTING, 'pending') };

  const observed = plan.site.observed(part);
  const report = observed && hasLookedFor(name, observed) ? observed : undefined;
  if (report && ERRORS.nothingToObserve(report) && allows(manifest, 'Create')) {
    return { manifest, finding: ['AdoptionMissed'] };
  }
  if (observed && !isAdoption(plan, name, manifest, observed)) return { manifest };

  // The provider starts its state from the spec. It would take a password that it never set for one that is in AWS.
  const observing = manifest
    .withoutParameter(...(adoption.credential ?? []))
    .with(POLICIES, ['Observe'])
    .withAnnotation(ADOPTING, 'observing');
  if (!report?.isReady) return { manifest: observing, finding: ['AdoptionObserving'] };
  const changes = unaskedChanges(plan, part, planned, report);
  return changes.length > 0 ? { manifest: observing, finding: ['AdoptionHeld', changes, part] } : { manifest };
}

function hasLookedFor(name: string, observed: Manifest): boolean {
  return (observed.annotation(EXTERNAL_NAME) ?? observed.name) === name && !observed.isSyncedStale;
}

/** A part of a renamed entry has had the defaults all along. A template's resource that becomes a part has not. */
function isAdoption({ approvals }: Plan, name: string, authored: Manifest, observed: Manifest): boolean {
  if (observed.annotation(ADOPTING) !== undefined) return true;
  if ((observed.annotation(EXTERNAL_NAME) ?? observed.name) === name) return !observed.annotation(BLUEPRINT_ANNOTATION);
  // Until leaving a live object is approved, the resolver holds the part, and it would let an observer through.
  const change = { field: 'externalName', value: name };
  return !isLikelyInAws(observed) || approvals.allow(change, 'identity', { authored, observed });
}

function unaskedChanges(plan: Plan, part: string, { manifest, adoption }: PlannedPart, observed: Manifest): Change[] {
  const { inert = [], credential, hasCredential } = adoption;
  const ignored = new Set<unknown>([...inert, ...(credential ?? []), ...keysIn(manifest.get('spec', 'initProvider'))]);
  const differences = differencesOnTakeover(withResolved(manifest, observed), observed)
    .filter(({ path }) => !ignored.has(path[0]) && !isAddedOrWholeTags(path, observed))
    .filter((difference) => !isStatedByXr(plan, part, difference));
  const removedTags = keysIn(observed.atProvider('tags')).filter(
    (tag) => !FOREIGN_TAG.test(tag) && manifest.get(...FOR_PROVIDER, 'tags', tag) === undefined,
  );
  const changes = [
    ...(credential && !hasCredential ? [{ path: [credential[0]], how: 'makes a new secret' }] : []),
    ...differences.map((difference) => ({ path: difference.path, how: describe(difference) })),
    ...removedTags.map((tag) => ({ path: ['tags', tag], how: 'removed' })),
  ];
  return changes
    .filter(({ path }) => !isOverridden(plan.site.overridesOf(part), path))
    .sort((a, b) => compareText(formatPath(a.path), formatPath(b.path)));
}

/** With what the provider has resolved the part's selectors to. */
function withResolved(manifest: Manifest, observed: Manifest): Manifest {
  const resolvedIn = (stated: Json | undefined, path: Path): JsonObject =>
    mapFields(asObject(observed.get(...FOR_PROVIDER, ...path)), (value, field) => {
      const block = getIn(stated, [field]);
      if (isObject(block)) return resolvedIn(block, [...path, field]);
      return fieldFacts(manifest, [...path, field])?.refersTo ? value : undefined;
    });
  const stated = asObject(manifest.get(...FOR_PROVIDER)) ?? {};
  return manifest.with(FOR_PROVIDER, merge(resolvedIn(stated, []), stated));
}

/** The provider adds tags of its own in any case, and removed tags are listed one by one. */
function isAddedOrWholeTags(path: Path, observed: Manifest): boolean {
  return path[0] === 'tags' && (path.length === 1 || observed.get('status', 'atProvider', ...path) === undefined);
}

/** The entry's `defaults` and its environment do not count, since they are written for every XR. */
function isStatedByXr(plan: Plan, part: string, { path, stated }: Difference): boolean {
  const parameter = stated === null ? undefined : parameterBehind(plan, part, path);
  const value = parameter === undefined ? undefined : getIn(plan.parameters.stated, parameter.split('.'));
  // An object such as `serverless` has defaults inside it.
  return (isObject(value) && path.length > 1 ? getIn(value, path.slice(-1)) : value) !== undefined;
}

function isOverridden(overrides: Manifest, path: Path): boolean {
  return overrides.get(...FOR_PROVIDER, ...path) !== undefined;
}

/** A text may be a secret, so only numbers and booleans are shown. */
function describe({ stated, actual }: Difference): string {
  const isPlain = (value: unknown): value is number | boolean => ['number', 'boolean'].includes(typeof value);
  const outcome = stated === null ? 'reset' : isPlain(stated) ? `set to ${String(stated)}` : 'replaced';
  return isPlain(actual) ? `${String(actual)} in AWS, ${outcome}` : outcome;
}
