// Why Crossplane cannot reconcile an XR or a claim. Its errors can quote values, so only identifiers are taken from them.
import { fieldFacts } from '../../aws/facts/index.ts';
import { FORCE_WARNING } from '../../guard/refusals.ts';
import { kubectl } from '../../model/commands.ts';
import { CONDITION_TYPE } from '../../model/composite.ts';
import { parseAwsApi } from '../../model/kinds.ts';
import type { Manifest } from '../../model/manifest.ts';
import { isPaused } from '../../model/policies.ts';
import { suggest } from '../../model/suggest.ts';
import type { Problem } from './problem.ts';

/** Crossplane's error begins with what failed and may go on to quote whole objects, so only its start is read. */
const LONGEST_READ = 8000;

const KEY = /composed resource "([^"]{1,253})"/;
const TYPE = /([\w.-]{1,253}\/\w{1,63}), Kind=(\w{1,63})/;
const UNDECLARED = /\s\.([\w.[\]-]{1,300}): field not declared in schema/g;
const MISTYPED = /\s\.([\w.[\]-]{1,300}): expected (list|map|string|numeric|boolean)/;

/** The command in a refusal of the guard. */
const PERMISSION =
  /kubectl annotate [\w./-]{1,600}( -n [\w-]{1,63})? --overwrite [\w./]{1,63}allow-delete=(true|force)( [\w./]{1,63}allow-delete-void-)?/;

/** A block that was written as a list where the version has an object, or the reverse, which the function fixes. */
const WRONG_SHAPE = /\.spec\.(for|init)Provider\.\S{1,300}: expected (list, got &\{map|map, got &\{\[map)/;

interface Cause {
  readonly code: string;
  readonly error: RegExp;
  /** `subject` is the composed resource that the error is about. */
  readonly explain: (subject: string, match: readonly (string | undefined)[], text: string) => string;
}

/** The wordings are those of Crossplane's composite and claim reconcilers, and of the API server. The first match wins. */
const CAUSES: readonly Cause[] = [
  {
    code: 'DeletionRefusedByGuard',
    error: /ValidatingAdmissionPolicy 'converge-(data|composite)'/,
    explain: (subject, _, text) =>
      `Crossplane wants to delete ${subject}, which holds data, and stops there because the guard refuses. ` +
      `If that is a mistake, compose it again. Otherwise allow it: \`${PERMISSION.exec(text)?.[0] ?? 'see the error'}\`.` +
      (text.includes(FORCE_WARNING) ? ` ${FORCE_WARNING}` : ''),
  },
  {
    code: 'FunctionFailed',
    error: /pipeline step "([\w.-]{1,253})"/,
    explain: (_, [, step = '']) =>
      `The pipeline step "${step}" fails, so nothing is applied. Check its input, and that its function is healthy (\`kubectl get functions\`).`,
  },
  {
    code: 'FieldUndeclared',
    error: /field not declared in schema/,
    explain: (subject, _, text) =>
      `Crossplane cannot apply ${subject}, and stops there. ` +
      [...text.matchAll(UNDECLARED)]
        .map(([, path = '']) => `Its schema has no field ${path}.${nearest(path, text)}`)
        .join(' '),
  },
  {
    code: 'FieldMistyped',
    error: MISTYPED,
    explain: (subject, [, path = '', type = '']) =>
      `Crossplane cannot apply ${subject}, and stops there. Its schema wants ${path} as ${TYPES[type] ?? type}.`,
  },
  {
    code: 'KindNotInstalled',
    error: /no matches for kind "(\w{1,63})" in version "([\w./-]{1,300})"/,
    explain: (_, [, kind = '', version = '']) =>
      `The cluster does not serve ${kind} in ${version}. Correct the apiVersion, or install its provider (\`kubectl get providers\`).`,
  },
  {
    code: 'ConversionFailed',
    error: /conversion webhook for/,
    explain: (_, __, text) =>
      `The provider's webhook cannot convert a ${TYPE.exec(text)?.[2] ?? 'resource'} between API versions. ` +
      "Restart the provider's pod. If the error comes back, compose the version that the CRD stores.",
  },
  {
    code: 'CompositionMissing',
    error: /cannot (select|fetch) Composition|no compatible Composition/,
    explain: () =>
      'No Composition fits. Check its reference or selector against `kubectl get compositions --show-labels`.',
  },
  {
    code: 'ResourceInvalid',
    error: /(Unsynced|Invalid) resources: ([\w., -]{1,600})|some resources were invalid| is invalid: /,
    explain: (subject, [, , keys]) =>
      `Crossplane could not apply ${keys ?? subject}, usually because a value is missing or invalid.`,
  },
  {
    code: 'ApplyForbidden',
    error: / is forbidden: |admission webhook .{1,300} denied/,
    explain: (subject) =>
      `The API server forbids Crossplane's change to ${subject}. Check Crossplane's RBAC, admission policies and Usages.`,
  },
];

const TYPES: Readonly<Record<string, string>> = {
  list: 'a list',
  map: 'an object',
  string: 'a string',
  numeric: 'a number',
  boolean: 'true or false',
};

/** XRs and claims are of their users' own kinds, so they are known by how Crossplane reports on them. */
export function isCompositeOrClaim(object: Manifest): boolean {
  if (
    object.get('spec', 'forProvider') !== undefined ||
    (/(^|\.)(crossplane|upbound)\.io$/.test(object.group) && !isLinked(object))
  )
    return false;
  return isLinked(object) || object.condition('Synced')?.reason?.startsWith('Reconcile') === true;
}

function isLinked(object: Manifest): boolean {
  const links = ['crossplane', 'compositionRef', 'resourceRefs', 'compositeDeletePolicy'];
  const isClaim = object.condition('Ready')?.reason === 'Waiting' && object.get('spec', 'resourceRef') !== undefined;
  return isClaim || links.some((field) => object.get('spec', field) !== undefined);
}

export function compositeProblem(object: Manifest): Problem | undefined {
  const [synced, converged] = [object.condition('Synced'), object.condition(CONDITION_TYPE)];
  if (isPaused(object) || synced?.reason === 'ReconcilePaused') return undefined;
  if (synced?.status !== 'False') {
    // A change that the function holds back shows only in this message, which is safe to quote since it has no secrets.
    const isBlocked = converged?.status === 'False' && converged.reason === 'Blocked';
    return isBlocked
      ? { code: 'CompositeBlocked', message: `The function reports: ${converged.message?.replaceAll('\n', ' ') ?? ''}` }
      : undefined;
  }
  const text = (synced.message ?? '').slice(0, LONGEST_READ).replace(/\s+/g, ' ');
  const key = KEY.exec(text)?.[1];
  const subject = key === undefined ? 'a resource' : `the resource "${key}"`;
  const cause = CAUSES.find(({ error }) => error.test(text));
  const said =
    cause?.explain(subject, cause.error.exec(text) ?? [], text) ?? 'Crossplane cannot reconcile this resource.';
  return {
    code: cause?.code ?? 'CompositeError',
    message: `${said} \`${kubectl('describe', object)}\` has the error and its events.`,
    mended: WRONG_SHAPE.test(text) && parseAwsApi(TYPE.exec(text)?.[1] ?? '') ? 'yes' : undefined,
  };
}

function nearest(path: string, text: string): string {
  const [, apiVersion = '', kind = ''] = TYPE.exec(text) ?? [];
  const [root, section = '', ...steps] = path.replace(/\[\d+\]/g, '').split('.');
  const name = steps.pop();
  if (root === 'status') return ' Declare it in the XRD.';
  if (name === undefined || !/^(for|init)Provider$/.test(section)) return '';
  const known = [...(fieldFacts({ aws: parseAwsApi(apiVersion), kind }, steps)?.fields?.keys() ?? [])];
  return known.includes(name) ? ' Another release or API version of the provider has it.' : suggest(name, known);
}
