import type * as z from 'zod';
import { KEPT } from '../model/annotations.ts';
import type { Composition } from '../model/composition.ts';
import type { Findings } from '../model/finding.ts';
import type { Kind } from '../model/kinds.ts';
import { Log } from '../model/log.ts';
import type { Manifest } from '../model/manifest.ts';
import type { Resource } from '../model/resource.ts';
import type { Options, Rule, RuleContext } from '../model/rule.ts';
import { UnreadableSource } from '../model/source.ts';
import type { Input } from './input.ts';
import { hasOptions, withAnnotatedOptions } from './options.ts';

export class RuleFailed extends Error {
  constructor(rule: string, key: string | undefined, cause: unknown) {
    // Only the error's type: its message may quote the resource.
    const type = cause instanceof Error ? cause.name : typeof cause;
    const place = key === undefined ? '' : ` on resource "${key}"`;
    super(`The rule ${rule} failed${place} (${type}), so nothing was applied. Please report this as a bug.`, { cause });
  }
}

/** One rule on one composition. */
export class RuleRun<Declared extends Findings = Findings, Shape extends z.ZodRawShape = z.ZodRawShape>
  extends Log<Declared>
  implements RuleContext<Declared, Shape>
{
  readonly #fromInput: Options<Shape>;
  #current: Resource | undefined;

  constructor(
    private readonly rule: Rule<Declared, Shape>,
    composition: Composition,
    input: Input,
    /** Turns the rule off for all but what the resolver is keeping. */
    private readonly isAudit = false,
  ) {
    super(rule, composition);
    this.#fromInput = input.rules[rule.name] as Options<Shape>;
  }

  perform(stage: 'run' | 'safeguard' | 'review'): this {
    this.attempt(() => {
      this.rule[stage]?.(this);
      if (stage !== 'run' || !this.rule.check) return;
      for (const resource of this.select(...(this.rule.kinds ?? []))) this.rule.check(resource, this);
    });
    return this;
  }

  /** What the work throws becomes a Fatal result that names this rule. */
  attempt<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      if (error instanceof UnreadableSource) throw error;
      throw new RuleFailed(this.rule.name, this.#current?.key, error);
    }
  }

  select(...kinds: readonly Kind[]): Iterable<Resource> {
    const all = kinds.length > 0 ? this.composition.authored(...kinds) : this.composition.resources;
    return this.each(all.filter((one) => one.isEditable && one.authored?.aws && this.optionsOf(one).enabled));
  }

  *each<R extends Resource>(resources: Iterable<R>): Iterable<R> {
    for (const resource of resources) {
      this.#current = resource;
      yield resource;
    }
    this.#current = undefined;
  }

  optionsOf(
    { authored, observed }: Pick<Resource, 'authored' | 'observed'>,
    ...others: readonly Manifest[]
  ): Options<Shape> {
    if (this.isAudit && !observed?.annotation(KEPT)) return { ...this.#fromInput, enabled: false };
    if (others.length === 0 && !hasOptions(authored) && !hasOptions(observed)) return this.#fromInput;
    return withAnnotatedOptions(this.rule.name, this.#fromInput, [authored, observed, ...others]);
  }
}

/** Where an error was thrown, without its message, which may quote the request and so a secret. */
export function traceOf(error: unknown): { type: string; stack: string[] } {
  if (!(error instanceof Error)) return { type: typeof error, stack: [] };
  const lines = (error.stack ?? '').split('\n').slice(error.message.split('\n').length);
  return { type: error.name, stack: lines.map((line) => line.trim()) };
}
