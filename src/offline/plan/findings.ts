// What only `plan` reports: faults in the files that it is given, and in what the authors wrote.
import { factsOf } from '../../aws/facts/index.ts';
import { weakenedProtections } from '../../aws/losses/index.ts';
import { missingFields, undeclaredFields, versionsInstead, wrongTypes } from '../../aws/validity.ts';
import { ALLOW_CHANGE } from '../../model/annotations.ts';
import type { Declaration, Finding, Findings, Statement } from '../../model/finding.ts';
import { formatPath, isAbsent, isObject } from '../../model/json.ts';
import type { Manifest } from '../../model/manifest.ts';
import { listOf } from '../../model/prose.ts';
import type { Resource } from '../../model/resource.ts';
import { suggest } from '../../model/suggest.ts';
import type { Slot } from '../stack.ts';
import type { Change, Setting } from './changes.ts';
import { isTakenIn } from './later-release.ts';

const IF_LATER = "If your provider is newer and has it, add the kind's CRD to the dump.";

export const PLAN = {
  name: 'plan',
  findings: {
    UnknownField: {
      severity: 'blocked',
      meaning: 'No known release of the kind has the field.',
      message: (path: string, kind: string, hint: string) =>
        `No known release of ${kind} has ${path}, so Crossplane would fail to apply the XR's resources.${hint} ${IF_LATER}`,
    },
    WrongType: {
      severity: 'blocked',
      meaning: 'Every known release of the kind wants another type in the field.',
      message: (path: string, wanted: string, found: string) =>
        `${path} must be ${wanted}, not ${found}, so the API server would refuse the resource.`,
    },
    MissingField: {
      severity: 'blocked',
      meaning: 'Every known release of the kind requires the field.',
      message: (path: string, kind: string) =>
        `${kind} requires ${path}, so the API server would refuse the resource. ` +
        'State the field, or compose the resource only once its value is known.',
    },
    UnservedVersion: {
      severity: 'blocked',
      meaning: 'No known release serves the kind in this API version.',
      message: (kind: string, apiVersion: string, versions: readonly string[]) =>
        `No known release serves ${kind} in ${apiVersion}. ` +
        (versions.length > 0 ? `Its versions are ${listOf(versions)}. ${IF_LATER}` : 'Check its API group.'),
    },
    MalformedResource: {
      severity: 'blocked',
      meaning: 'The resource cannot be planned, or two have one key.',
      message: (file: string, fault: string) => `In ${file}, ${fault}. The plan leaves this key out.`,
    },
    StepFailed: {
      severity: 'blocked',
      meaning: 'Over a fleet: the step would answer this XR with a Fatal result.',
      message: (reason: string) => reason,
    },
    DataDestroyed: {
      severity: 'blocked',
      meaning: 'A change of a resource that no XR composes destroys data in place.',
      message: (field: string, value: string, what: string) =>
        `The change of spec.forProvider.${field} ${what}. To approve it, give the resource the annotation \`${ALLOW_CHANGE}: ${field}=${value}\`.`,
    },
    WrittenTwice: {
      severity: 'blocked',
      meaning: 'Two managed resources may write to one object in AWS.',
      message: (rival: string) =>
        `${rival} stands for the same object in AWS, so each may undo the other's changes or delete it. Give one of them the managementPolicies [Observe] first.`,
    },
    CompositeInvalid: {
      severity: 'blocked',
      meaning: 'An XR or a claim does not fit its XRD.',
      message: (fault: string) => `The API server would refuse it: ${fault}${/[.?]$/.test(fault) ? '' : '.'}`,
    },
    NotPlanned: {
      severity: 'blocked',
      meaning: 'The XR cannot be followed: its render fails, or the files and the dump lack something.',
      message: (cause: string) => `This XR cannot be planned. ${cause}`,
    },
    NotRendered: {
      severity: 'warning',
      meaning: 'Neither the live Composition nor the new one renders this live resource outside the cluster.',
      message:
        'Not even the live Composition renders this resource here, as when it needs a connection detail. Check by hand that the change keeps it.',
    },
    MayBeRefused: {
      severity: 'warning',
      meaning: 'The provider refuses some changes of the field, and the facts do not say whether this is one.',
      message: (fields: string) =>
        `The provider refuses some changes of ${fields}. Try this one outside production first.`,
    },
    ProtectionWeakened: {
      severity: 'warning',
      meaning: 'The change lifts a protection, and destroys nothing yet.',
      message: (fields: string) => `The change of ${fields} lifts a protection against losing data.`,
    },
    UnknownKind: {
      severity: 'warning',
      meaning: 'No known release of the provider has the kind, so its fields are not checked.',
      message: (kind: string) => `No known release of the provider has ${kind}. Check its spelling and its API group.`,
    },
    RenderedWithStep: {
      severity: 'warning',
      meaning: '`--desired` shows signs of this step, which hides the changes that it holds.',
      message: (sign: string) =>
        `--desired was rendered with this step (${sign}), which hides the changes that it holds. Render without the step.`,
    },
  },
} satisfies { name: string; findings: Findings };

type Said = Statement<typeof PLAN.findings>;

/** Without a key, the finding is about the XR. */
export function findingOf(key: string | undefined, ...[code, ...details]: Said): Finding {
  const { severity, message }: Declaration = PLAN.findings[code];
  const said = typeof message === 'string' ? message : message(...(details as never[]));
  return { rule: PLAN.name, code, severity, key: key ?? '', message: said };
}

/** Why a key cannot be planned, once for each file that is at fault. */
export function faultsIn({ key, desired, observed }: Slot): Finding[] {
  const faults = new Map<string, string>();
  for (const [one, another] of [desired, observed]) {
    const ofKey = !key ? 'a resource has neither a name nor a key' : another && 'a second resource has the same key';
    const fault = one && (ofKey ?? faultOf(one.manifest));
    if (fault) faults.set((another ?? one).file, fault);
  }
  return Array.from(faults, ([file, fault]) => findingOf(key, 'MalformedResource', file, fault));
}

function faultOf(manifest: Manifest): string | undefined {
  const missing = ['apiVersion', 'kind'].find((name) => !manifest.text(name));
  if (missing) return `the resource has no ${missing}`;
  const blocks = manifest.aws ? [['spec'], ['spec', 'forProvider']] : [];
  const path = blocks.find((one) => !isAbsent(manifest.get(...one)) && !isObject(manifest.get(...one)));
  return path && `${formatPath(path)} is not an object`;
}

/** What the API server or the provider would make of the fields of each resource. */
export function checkFields(resources: readonly Resource[], changes: readonly Change[], setting: Setting): Finding[] {
  const ofSpecs = resources.flatMap((resource) =>
    Array.from(checkSpec(resource, setting), (said) => findingOf(resource.key, ...said)),
  );
  const ofChanges = changes.flatMap(({ key, action, fields }) => {
    const unsure = fields.filter(({ isRefused }) => isRefused === 'maybe').map(({ path }) => formatPath(path));
    return action === 'update' && unsure.length > 0 ? findingOf(key, 'MayBeRefused', listOf(unsure)) : [];
  });
  return [...ofSpecs, ...ofChanges];
}

function* checkSpec(resource: Resource, { isInstalled, cluster }: Setting): Iterable<Said> {
  const { authored, observed, fate, log } = resource;
  // An installed step may remove an unknown field itself, so then only what it applies counts.
  const manifest = isInstalled && fate === 'desired' ? resource.manifest : authored;
  if (!manifest?.aws) return;
  if (!observed && !factsOf(manifest)) yield ['UnknownKind', manifest.type];
  const weakened = observed?.isOfSameType(manifest) ? weakenedProtections(manifest, observed) : [];
  if (weakened.length > 0) yield ['ProtectionWeakened', listOf(weakened)];
  for (const { path, known } of undeclaredFields(manifest, observed)) {
    if (isTakenIn(cluster, manifest, path)) continue;
    yield ['UnknownField', formatPath(path), manifest.kind, suggest(String(path.at(-1)), known)];
  }
  const versions = versionsInstead(manifest, observed);
  if (versions && !isTakenIn(cluster, manifest, []))
    yield ['UnservedVersion', manifest.kind, manifest.apiVersion, versions];

  const isPutOff = isInstalled && fate !== 'desired';
  // The rule `shape` has already reported a type that it cannot mend.
  if (isPutOff && log.some(({ finding }) => finding.rule === 'shape' && finding.severity === 'blocked')) return;
  // What the step puts off it will apply with the rules' edits, and perhaps with a field that it is waiting for.
  const edited = isPutOff ? log.findLast(({ edit }) => edit?.manifest)?.edit?.manifest : undefined;
  for (const { path, wanted, found } of wrongTypes(edited ?? manifest, observed)) {
    yield ['WrongType', formatPath(path), wanted, found];
  }
  if (isPutOff) return;
  for (const path of missingFields(manifest, observed)) yield ['MissingField', formatPath(path), manifest.kind];
}
