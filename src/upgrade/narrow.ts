import { groupBy } from '../model/collections.ts';
import { asList, getIn, isAbsent, isObject, type Json, type JsonObject } from '../model/json.ts';
import { Manifest } from '../model/manifest.ts';
import { allows } from '../model/policies.ts';
import { ANY, type FieldPath, type Finding } from './finding.ts';
import type { Content, Use } from './uses.ts';

/** Keeps the findings that hit a use, with the files named, and those that hit everyone. */
export function narrow(findings: readonly Finding[], uses: readonly Use[]): Finding[] {
  const byKind = groupBy(uses, ({ kind }) => kind ?? ANY);
  return findings.flatMap((finding) => {
    const hits = [...(byKind.get(finding.kind) ?? []), ...(byKind.get(ANY) ?? [])].filter(
      (use) => isOfKind(use, finding) && (use.content ? hitsContent(finding, use.content) : hitsTemplate(finding, use)),
    );
    const usedBy = [...new Set(hits.map(({ file }) => file))].sort();
    return usedBy.length > 0 || finding.stopsProvider ? [{ ...finding, usedBy }] : [];
  });
}

export function isOfKind(use: Use, { group, kind }: { group: string; kind: string }): boolean {
  return (use.group ?? group) === group && (use.kind ?? kind) === kind;
}

/** A template cannot be evaluated, but it can hardly use a field without naming it and the blocks around it. */
function hitsTemplate({ code, path = [] }: Finding, { mentions = () => true }: Use): boolean {
  // These two hit a template that leaves the field out, so only its block has to be named.
  const used = code === 'FieldRequired' || code === 'DefaultChanged' ? path.slice(0, -1) : path;
  return used.slice(1).every((step) => step === ANY || step === 'forProvider' || mentions(step));
}

function hitsContent(finding: Finding, content: Content): boolean {
  const { code, version = content.version, path } = finding;
  if (code === 'StorageVersionChanged') return true;
  if (version !== content.version) return false;
  if (!path) return true;
  if (code === 'FieldRequired' || code === 'DefaultChanged')
    return mayLack(content, path) && !isWaived(finding, content);

  if ([...content.writes, ...content.reads].some((used) => startsWith(used, path) || startsWith(path, used)))
    return true;
  // That a dump shows a status field does not mean that anyone reads it. Its stored value must still be readable.
  if (path[0] === 'status' && code !== 'FieldRetyped') return false;
  return valuesAt(content.object, path).length > 0;
}

function mayLack({ object, writes }: Content, path: FieldPath): boolean {
  const parent = path.slice(0, -1);
  // An object with no spec and no patches only refers to a resource.
  if (isAbsent(object.spec) && writes.length === 0) return false;
  if (writes.some((written) => startsWith(written, path))) return false;

  const parents = valuesAt(object, parent);
  if (parents.some((value) => isAbsent(getIn(value, path.slice(-1))))) return true;
  // A patch that makes the parent, or replaces it, may leave the field out.
  return writes.some((written) => startsWith(parent, written) || (parents.length === 0 && startsWith(written, parent)));
}

function isWaived({ waivedBy = [], path = [] }: Finding, { object, writes }: Content): boolean {
  const initial = path.map((step) => (step === 'forProvider' ? 'initProvider' : step));
  const isInitialised = valuesAt(object, initial).length > 0 || writes.some((written) => startsWith(written, initial));
  const isPolicyPatched = writes.some((written) => startsWith(['spec', 'managementPolicies'], written));
  return (
    (waivedBy.includes('initProvider') && isInitialised) ||
    (waivedBy.includes('observeOnly') && !isPolicyPatched && neverWrites(object))
  );
}

function neverWrites(object: JsonObject): boolean {
  const manifest = Manifest.of(object);
  return !allows(manifest, 'Create') && !allows(manifest, 'Update');
}

function startsWith(path: FieldPath, prefix: FieldPath): boolean {
  return prefix.length <= path.length && prefix.every((step, i) => step === path[i] || step === ANY || path[i] === ANY);
}

function valuesAt(value: Json | undefined, [step, ...rest]: FieldPath): Json[] {
  if (isAbsent(value)) return [];
  if (step === undefined) return [value];
  if (step !== ANY) return valuesAt(getIn(value, [step]), rest);
  return (isObject(value) ? Object.values(value) : asList(value)).flatMap((child) => valuesAt(child, rest));
}
