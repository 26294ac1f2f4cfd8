// Whether the values in a field are what its link would resolve to now.
import { EXTERNAL_NAME } from '../../model/annotations.ts';
import { cached } from '../../model/collections.ts';
import type { Composition } from '../../model/composition.ts';
import { asObject, asText, getIn, isObject, textsIn, type Json, type JsonObject } from '../../model/json.ts';
import { FOR_PROVIDER } from '../../model/manifest.ts';
import { Targets } from '../../model/references.ts';
import { isAvailable, type Resource } from '../../model/resource.ts';
import { factsOf, typeOf } from '../facts/index.ts';
import { namesOf, type Slot } from './links.ts';

type Verdict = 'agrees' | 'differs' | 'unknown';

/** The XR's live resources by kind, including those that a later step composes. */
export function liveTargets({ resources, composite }: Composition): ReadonlyMap<string | undefined, Targets> {
  const live = resources.filter(({ observed }) => observed?.aws);
  return Targets.groupedBy(live, ({ observed, manifest }) => typeOf(observed ?? manifest), composite);
}

/** Every name that a live resource has in AWS, after its kind. */
function liveNames(composition: Composition): ReadonlySet<string> {
  const byType = [...composition.indexed(liveTargets)];
  return new Set(byType.flatMap(([type, { all }]) => all.flatMap(identifiersOf).map((name) => `${type} ${name}`)));
}

/** Compares a field's values with the link's targets. A request shows only the targets in the same XR. */
export class Evidence {
  readonly #targets: Targets | undefined;

  constructor(
    private readonly slot: Slot,
    private readonly isChanged: boolean,
    private readonly resource: Resource,
    private readonly composition: Composition,
  ) {
    this.#targets = composition.indexed(liveTargets).get(slot.facts?.refersTo);
  }

  get verdict(): Verdict {
    const { references, selector } = this.slot.stated;
    return selector && references.length === 0 ? this.#ofSelector(selector) : this.#ofReferences(references);
  }

  #ofReferences(references: readonly JsonObject[]): Verdict {
    const { stated, live, values } = this.slot;
    const count = namesOf(stated).length;
    const isOptional = references.some((one) => getIn(one, ['policy', 'resolution']) === 'Optional');
    const isCounted = count === values.length || references.length === textsIn(live.value).length;
    if (!isCounted && !isOptional) return 'differs';
    const verdicts = references.map((reference): Verdict => {
      const [target, name = ''] = [this.#targetOf(reference), asText(reference.name)];
      if (!target) return values.some((value) => withoutArnPrefix(value) === name) ? 'agrees' : 'unknown';
      return this.#isInField(target) ? 'agrees' : this.#isResolvable(target) ? 'differs' : 'unknown';
    });
    return verdicts.includes('differs') ? 'differs' : verdicts.includes('unknown') ? 'unknown' : 'agrees';
  }

  #ofSelector(selector: JsonObject): Verdict {
    const { live, values, facts } = this.slot;
    const matched = this.#targets?.of({ selector }, this.resource) ?? [];
    const chosen = live.references.map((reference) => this.#targetOf(reference));
    // The provider's own choice comes first, so that a healthy resource need not look at every match.
    const candidates = [...chosen.flatMap((one) => (one && matched.includes(one) ? one : [])), ...matched];
    const isMissing = (target: Resource): boolean =>
      !chosen.includes(target) && !target.isUnclaimed && this.#isResolvable(target) && !this.#isInField(target);
    // A list that cannot change is not meant to grow with every new match.
    if (Array.isArray(live.value) && !facts?.immutable && matched.some(isMissing)) return 'differs';
    if (values.every((value) => candidates.some((target) => this.#yields(target, value)))) return 'agrees';
    const isWithinXr = selector.matchControllerRef === true || (chosen.length > 0 && chosen.every(Boolean));
    return isWithinXr && matched.length > 0 && matched.every((one) => this.#isResolvable(one)) ? 'differs' : 'unknown';
  }

  #targetOf({ name, namespace }: JsonObject): Resource | undefined {
    const reference = { name: asText(name) ?? '', namespace: asText(namespace) };
    return this.#targets?.of({ reference }, this.resource)[0];
  }

  #isInField(target: Resource): boolean {
    return this.slot.values.some((value) => this.#yields(target, value));
  }

  /**
   * Which of the target's values a reference gives is not recorded, so any one may be it. A mere likeness counts only
   * if the link has not changed, and the value is not the name of another resource.
   */
  #yields(target: Resource, value: string): boolean {
    const [names, text] = [identifiersOf(target), value.toLowerCase()];
    if (names.includes(text)) return true;
    const isAnothers = (): boolean => this.composition.indexed(liveNames).has(`${this.slot.facts?.refersTo} ${text}`);
    if (textsOf(target).has(text)) return !this.isChanged || !isAnothers();
    return !this.isChanged && names.some((name) => hasWord(text, name) || hasWord(name, text)) && !isAnothers();
  }

  /** Whether the target shows what a reference to it would give. */
  #isResolvable(target: Resource): boolean {
    const isArn = (text: string): boolean => text.startsWith('arn:');
    return isAvailable(target) && (!this.slot.values.some(isArn) || [...textsOf(target)].some(isArn));
  }
}

function withoutArnPrefix(text: string): string {
  return text.replace(/^arn:([^:]*:){4}([\w-]+[:/])?/, '');
}

/** `logs` is a word of `arn:aws:s3:::logs`, but not of `logs-old`. */
function hasWord(text: string, word: string): boolean {
  const spaced = (one: string): string => ` ${one.replace(/[^\w-]/g, ' ')} `;
  return spaced(text).includes(spaced(word));
}

const identifiers = new WeakMap<Resource, readonly string[]>();

/** In lower case, since AWS stores some names so. */
function identifiersOf(target: Resource): readonly string[] {
  return cached(identifiers, target, () => {
    const live = target.observed ?? target.manifest;
    const arn = asText(live.atProvider('arn'));
    return [live.annotation(EXTERNAL_NAME), live.atProvider('id'), arn, arn && withoutArnPrefix(arn)].flatMap(
      scalarsIn,
    );
  });
}

const texts = new WeakMap<Resource, ReadonlySet<string>>();

/** A field that names another resource of the same kind, such as a replica's source, is left out. */
function textsOf(target: Resource): ReadonlySet<string> {
  return cached(texts, target, () => {
    const live = target.observed ?? target.manifest;
    const [fields, type] = [factsOf(live)?.fields, typeOf(live)];
    const all = [live.get('status', 'atProvider'), live.get(...FOR_PROVIDER)].flatMap((section) =>
      Object.entries(asObject(section) ?? {}),
    );
    return new Set(all.flatMap(([name, value]) => (fields?.get(name)?.refersTo === type ? [] : scalarsIn(value))));
  });
}

/** A list of texts names other resources, as in a security group's rules, and is left out. */
function scalarsIn(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.filter(isObject).flatMap(scalarsIn);
  if (isObject(value)) return Object.values(value).flatMap(scalarsIn);
  return value ? [String(value).toLowerCase()] : [];
}
