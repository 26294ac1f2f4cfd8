// How one managed resource names another. The provider takes a literal first, then a reference, then a selector.
import { INHERITED_LABELS } from './annotations.ts';
import { cached, groupBy, groupByEach, once } from './collections.ts';
import type { Composite } from './composite.ts';
import { asObject, asText, getIn, pick, type JsonObject } from './json.ts';
import type { Manifest, Section } from './manifest.ts';
import type { Resource } from './resource.ts';

export interface Link {
  /** Undefined too where `resolve: Always` makes the provider overwrite it. */
  readonly literal?: string;
  readonly reference?: { readonly name: string; readonly namespace?: string };
  readonly selector?: JsonObject;
}

/** The three ways to state a field. */
export const linked = (field: string): string[] => [field, `${field}Ref`, `${field}Selector`];

/** What `field`, `fieldRef` and `fieldSelector` say, in both sections unless one is named. */
export function linkOf(manifest: Manifest, field: string, section: Section = 'parameter'): Link {
  const reference = asObject(manifest[section](`${field}Ref`));
  const selector = asObject(manifest[section](`${field}Selector`));
  const name = resolvesAlways(selector) ? undefined : asText(reference?.name);
  const isOverwritten = resolvesAlways(selector) || resolvesAlways(reference);
  return {
    literal: isOverwritten ? undefined : asText(manifest[section](field)),
    reference: name === undefined ? undefined : { name, namespace: asText(reference?.namespace) },
    selector,
  };
}

export function resolvesAlways(link: JsonObject | undefined): boolean {
  return getIn(link, ['policy', 'resolve']) === 'Always';
}

/** Under an observed key Crossplane keeps the observed name, whatever the author writes. */
export function nameOf(resource: Resource): string | undefined {
  return resource.observed?.name ?? resource.manifest.name;
}

/** References stay within one of the two API groups, and within a namespace unless they name another. */
export function canReach(from: Resource, target: Resource, composite: Composite, namespace?: string): boolean {
  return scopeOf(from, composite, namespace) === scopeOf(target, composite);
}

function scopeOf({ manifest }: Resource, composite: Composite, namespace?: string): string | undefined {
  if (!manifest.aws?.namespaced) return manifest.aws && 'cluster';
  return `namespace ${namespace ?? composite.observed.namespace ?? manifest.namespace ?? ''}`;
}

/** Whether the selector matches `target`. Without `matchControllerRef` it may match in other XRs as well. */
function selects(selector: JsonObject, from: Resource, target: Resource, composite: Composite): boolean {
  if (!canReach(from, target, composite, asText(selector.namespace))) return false;
  const labels = labelsOf(target, composite);
  return Object.entries(asObject(selector.matchLabels) ?? {}).every(([name, value]) => getIn(labels, [name]) === value);
}

/** What links may point at. Indexed, so that a thousand links and targets take no million comparisons. */
export class Targets {
  readonly #byName = once(() => groupBy(this.all, nameOf));
  readonly #byLabel = once(() => groupByEach(this.all, (target) => pairsOf(labelsOf(target, this.composite))));
  /** Many resources may have one selector, which matches many targets. */
  readonly #bySelector = new Map<string, readonly Resource[]>();

  constructor(
    readonly all: readonly Resource[],
    private readonly composite: Composite,
  ) {}

  static groupedBy(
    resources: readonly Resource[],
    keyOf: (one: Resource) => string,
    composite: Composite,
  ): ReadonlyMap<string | undefined, Targets> {
    return new Map([...groupBy(resources, keyOf)].map(([key, all]) => [key, new Targets(all, composite)]));
  }

  /** Those that the link's reference, or failing that its selector, resolves to. The literal is not read. */
  of({ reference, selector }: Link, from: Resource): readonly Resource[] {
    const { composite } = this;
    if (reference) {
      const named = this.#byName().get(reference.name) ?? [];
      return named.filter((target) => canReach(from, target, composite, reference.namespace));
    }
    if (!selector) return [];
    const pairs = pairsOf(asObject(selector.matchLabels) ?? {}).sort();
    const key = JSON.stringify([scopeOf(from, composite, asText(selector.namespace)), pairs]);
    return cached(this.#bySelector, key, () => {
      const [fewest = this.all] = pairs
        .map((pair) => this.#byLabel().get(pair) ?? [])
        .sort((a, b) => a.length - b.length);
      return fewest.filter((target) => selects(selector, from, target, composite));
    });
  }
}

function labelsOf({ observed, manifest }: Resource, { observed: xr }: Composite): JsonObject {
  return {
    'crossplane.io/composite': xr.name,
    ...pick(xr.labels, INHERITED_LABELS),
    ...observed?.labels,
    ...manifest.labels,
  };
}

function pairsOf(labels: JsonObject): string[] {
  return Object.entries(labels).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
}
