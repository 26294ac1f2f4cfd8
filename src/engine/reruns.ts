// A pipeline may run the function twice, with other steps in between. The runs talk through the pipeline's context.
import * as z from 'zod';
import { observedByName } from '../effects/renames.ts';
import { isNamesake } from '../effects/succession.ts';
import { isOpened } from '../guard/refusals.ts';
import { asObserved, keep } from '../lifecycle/requests.ts';
import { decide } from '../lifecycle/resolve.ts';
import { COMPOSED_LATER, MOVING_TO, PREFIX } from '../model/annotations.ts';
import type { Composition } from '../model/composition.ts';
import { SEVERITIES, type Finding } from '../model/finding.ts';
import { withForeignFields, withoutForeignFields } from '../model/foreign-fields.ts';
import { isEqual, merge, omit, type JsonObject } from '../model/json.ts';
import type { Log } from '../model/log.ts';
import { isObserved, type ObservedResource, type Resource } from '../model/resource.ts';
import type { Source } from '../model/source.ts';
import type { ENGINE } from './codes.ts';
import { holdsChange, shortened } from './verdict.ts';

/** In the context: why earlier runs hold changes back. The last run's condition wins, so it must repeat that. */
const HELD = `${PREFIX}held`;
/** In the context: the keys that earlier runs kept although no step had composed them yet. */
const KEPT = `${PREFIX}kept`;
/** In the context: those of them that were kept only because a later step is expected to compose them. */
const LEFT = `${PREFIX}left-to-later`;
/** In the context: the keys that earlier runs emitted as copies of live objects. */
const COPIED = `${PREFIX}copied`;
/** In the context: the keys whose resources earlier runs let go on purpose. A later run takes that as an approval. */
const DROPPED = `${PREFIX}dropped`;
/** In the context: the keys that earlier runs left out with the guard open. That is no approval: `protect` may be off. */
const LET_GO = `${PREFIX}let-go`;

/** Enough to fill the condition. */
const MOST_REPEATED = 50;

const heldSchema = z
  .array(
    z.object({
      rule: z.string(),
      code: z.string(),
      severity: z.enum(SEVERITIES),
      key: z.string(),
      message: z.string(),
    }),
  )
  .catch([]);
const keysSchema = z.array(z.string()).catch([]);

/** What one run knows of those before it, and leaves for those after it. */
export class Reruns {
  /** The findings of earlier runs that still hold. */
  readonly repeated: readonly Finding[];
  readonly letGo: readonly string[];
  readonly #kept: readonly string[];
  readonly #reopened: ReadonlySet<string>;
  readonly #dropped: readonly string[];
  /** What earlier runs took for vanished, and a step has composed since. */
  readonly #composedSince: readonly Resource[];
  #leftToLater: readonly ObservedResource[] = [];

  constructor(
    private readonly composition: Composition,
    context: Source | undefined,
  ) {
    const keysUnder = (name: string): string[] => keysSchema.parse(context?.read([name]) ?? []);
    this.letGo = keysUnder(LET_GO);
    this.#kept = keysUnder(KEPT);
    this.#composedSince = this.#kept.flatMap((key) => composition.get(key) ?? []).filter(isComposedAnew);
    const settled = new Set(this.#composedSince.map(({ key }) => key));
    const copied = keysUnder(COPIED).filter((key) => !settled.has(key));
    for (const resource of copied.flatMap((key) => composition.get(key) ?? [])) completeCopy(resource, composition);
    const left = new Set(keysUnder(LEFT));
    // What was left to a step that has not composed it, or what this run may be able to move, is for this run to judge.
    const reopened = this.#kept
      .flatMap((key) => composition.get(key) ?? [])
      .filter(({ key, authored }) => !settled.has(key) && !authored?.annotation(MOVING_TO))
      .filter(({ key, movedTo }) => left.has(key) || movedTo.length > 0);
    for (const resource of reopened) resource.compose(undefined, undefined);
    this.#reopened = new Set(reopened.map(({ key }) => key));
    this.repeated = heldSchema
      .parse(context?.read([HELD]) ?? [])
      .filter(({ key }) => !settled.has(key) && !this.#reopened.has(key));
    this.#dropped = keysUnder(DROPPED);
    for (const one of this.#dropped.flatMap((key) => composition.get(key) ?? []))
      if (!one.authored) one.removal ??= 'destroy';
  }

  /** Hides from this run what a later step is expected to compose, so that nothing is held on its account. */
  begin(): void {
    this.#leftToLater = this.composition.resources
      .filter(isObserved)
      .filter(({ key, authored }) => !authored && !this.#reopened.has(key) && !this.#dropped.includes(key))
      .filter(({ observed }) => observed.annotation(COMPOSED_LATER) && !observed.isBeingDeleted);
    this.composition.remove(this.#leftToLater);
  }

  end(log: Log<typeof ENGINE.findings>): void {
    this.composition.add(this.#leftToLater);
    // Only the later run puts the mark back, so what that step drops is protected here from the next pass on.
    for (const resource of this.#leftToLater) {
      const manifest = resource.observed.asDesired().withAnnotation(COMPOSED_LATER, undefined);
      log.edit(resource, keep(manifest), 'ComposedLater');
      decide(resource);
    }
    for (const resource of this.#composedSince.filter(({ isEmitted }) => isEmitted)) {
      log.edit(resource, resource.manifest.withAnnotation(COMPOSED_LATER, 'true'), 'ComposedLater');
    }
  }

  /** What to add to the context, given this run's findings. */
  contextAfter(findings: readonly Finding[]): JsonObject {
    const { composition } = this;
    // Crossplane is about to call this same run again, and would hand it its own context.
    if (composition.awaitsRequirements) return {};
    const held = findings
      .filter((one) => this.repeated.includes(one) || holdsChange(one, composition))
      .slice(0, MOST_REPEATED)
      .map(({ rule, code, severity, key, message }) => ({ rule, code, severity, key, message: shortened(message) }));
    const kept = composition.resources.filter(({ authored, fate }) => !authored && fate === 'kept');
    const copied = composition.resources.filter(({ fate, keptCopyOf }) => fate === 'kept' || keptCopyOf);
    const letGo = composition.resources.filter(({ isEmitted, observed }) => !isEmitted && isOpened(observed));
    const dropped = composition.resources.filter(
      ({ observed, fate, removal }) => observed && (fate === 'dropped' || (removal && fate === 'undesired')),
    );
    return {
      ...(this.#leftToLater.length > 0 && { [LEFT]: this.#leftToLater.map(({ key }) => key) }),
      ...(dropped.length > 0 && { [DROPPED]: dropped.map(({ key }) => key) }),
      ...(letGo.length > 0 && { [LET_GO]: letGo.map(({ key }) => key) }),
      ...(copied.length > 0 && { [COPIED]: copied.map(({ key }) => key) }),
      ...(held.length > 0 && { [HELD]: held }),
      ...(kept.length > 0 && { [KEPT]: [...new Set([...this.#kept, ...kept.map(({ key }) => key)])] }),
    };
  }
}

/** The rules would take a copy that lacks other people's fields for a spec that has dropped them. */
function completeCopy(resource: Resource, composition: Composition): void {
  const { authored } = resource;
  if (!authored) return;
  // The copy is found by its name, because a moving object is observed under its other key.
  const named = composition.indexed(observedByName).get(authored.name) ?? [];
  const original = named.find(({ observed }) => isNamesake(observed, authored))?.observed;
  if (!original) return;
  resource.compose(withForeignFields(authored, original), undefined);
  resource.keptCopyOf = original;
}

/** A step that only patches the kept copy, as with tags, leaves every field of it there. One that composes does not. */
function isComposedAnew({ authored, observed }: Resource): boolean {
  if (!authored || !observed || authored.annotation(MOVING_TO)) return false;
  const kept = withoutForeignFields(asObserved({ observed, authored: undefined }), observed);
  // The run that kept it has set its own annotations anew.
  const copy = kept.with(['metadata', 'annotations'], omit(kept.annotations, kept.annotationsUnder(PREFIX))).toJSON();
  return !isEqual(merge(copy, authored.toJSON()), authored.toJSON());
}
