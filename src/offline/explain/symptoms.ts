// One fault shows on many objects: on what refers to the resource, on its XR and on the claim. This tells cause from symptom.
import { providerConfigOf } from '../../aws/identity.ts';
import { FINDING_CODES } from '../../engine/codes.ts';
import { cached, groupBy } from '../../model/collections.ts';
import { SEVERITIES, type Finding } from '../../model/finding.ts';
import { sortedJson } from '../../model/json.ts';
import type { Manifest } from '../../model/manifest.ts';
import { isPending, type Relations } from './relations.ts';

export interface Observation extends Pick<Finding, 'code' | 'severity' | 'message'> {
  readonly object: Manifest;
}

/** These are faults of a provider config, and show on every resource that uses it. */
const OF_PROVIDER_CONFIG = ['ProviderConfigMissing', 'CredentialsFailed'];

const BLOCKING_CODES = new Set(FINDING_CODES.filter(({ severity }) => severity === 'blocked').map(({ code }) => code));

export const isStuck = ({ code }: Pick<Finding, 'code'>): boolean => code.startsWith('Stuck');

/** For each finding, those that it comes down to. A finding that is a cause comes down to itself. */
export function causesOf<One extends Observation>(findings: readonly One[], relations: Relations): Map<One, One[]> {
  const obstacles = findings.filter(({ severity }) => severity === 'blocked' || severity === 'progressing');
  const byObject = groupBy(obstacles, ({ object }) => object);
  const byConfig = groupBy(obstacles, providerConfigFault);
  const on = (objects: readonly Manifest[]): One[] => objects.flatMap((object) => byObject.get(object) ?? []);

  /** An XR that is too young to be stuck has no finding, and its resources may. */
  const onOrWithin = (objects: readonly Manifest[]): One[] => {
    const reached = new Set(objects);
    for (const one of reached) {
      if (!byObject.has(one)) for (const part of relations.partsAwaitedBy(one)) reached.add(part);
    }
    return on([...reached]);
  };

  const explanationsOf = (finding: One): One[] => {
    const { code, object } = finding;
    if (OF_PROVIDER_CONFIG.includes(code)) return byConfig.get(providerConfigFault(finding))?.slice(0, 1) ?? [];
    if (code === 'PackageUnhealthy') return on(relations.partsOf(object));
    if (code === 'FunctionFailed') return on(relations.packagesOf(object));
    if (code === 'CompositeBlocked') return accountingFor(finding, on(relations.partsOf(object)));
    if (code === 'StuckProgressing') return on(relations.partsOf(object));
    const awaited = [...relations.partsAwaitedBy(object), ...relations.targetsOf(object).filter(isPending)];
    if (isStuck(finding)) return onOrWithin([...awaited, ...relations.packagesOf(object)]);
    // The finding that an object is stuck repeats the error that should have passed.
    return finding.severity === 'progressing' ? [...on([object]).filter(isStuck), ...on(awaited)] : [];
  };

  const causes = new Map<One, One[]>();
  const underWay = new Set<One>();
  const trace = (finding: One): One[] =>
    cached(causes, finding, () => {
      underWay.add(finding);
      // A milder finding cannot be the cause. Where resources wait for each other, the last one reached counts as the cause.
      const others = explanationsOf(finding).filter((one) => !underWay.has(one) && rankOf(one) <= rankOf(finding));
      const found = new Set(others.flatMap(trace));
      underWay.delete(finding);
      return found.size > 0 ? [...found] : [finding];
    });
  for (const finding of findings.toSorted((a, b) => rankOf(a) - rankOf(b))) trace(finding);
  return causes;
}

export function rankOf({ severity }: Pick<Finding, 'severity'>): number {
  return SEVERITIES.indexOf(severity);
}

function providerConfigFault({ code, object }: Observation): string | undefined {
  if (!OF_PROVIDER_CONFIG.includes(code)) return undefined;
  const config = providerConfigOf(object);
  return sortedJson([code, config, config.kind === 'ProviderConfig' ? object.namespace : undefined]);
}

/** The function also blocks an XR for what no resource shows, such as a held deletion. Its message must then be printed. */
function accountingFor<One extends Observation>(blocked: One, ofParts: readonly One[]): One[] {
  const copies = ofParts.filter(({ message }) => message === blocked.message);
  if (copies.length > 0) return copies;
  // A long message is cut short, and what is left out may block too.
  if (/\(and \d+ more\)/.test(blocked.message)) return [];
  const reported = Array.from(blocked.message.matchAll(/\[(\w+)\]/g), ([, code = '']) => code);
  const blocking = reported.filter((code) => BLOCKING_CODES.has(code));
  const same = ofParts.filter(({ code }) => blocking.includes(code));
  const countIn = (codes: readonly string[], code: string): number => codes.filter((one) => one === code).length;
  const shown = same.map(({ code }) => code);
  return blocking.every((code) => countIn(shown, code) >= countIn(blocking, code)) ? same : [];
}
