// The provider sends an MSK resource's external-name to AWS as its ARN. A plain name gets a 403, so Create is never
// reached. With no ARN at all the provider creates again, and gets a 409.
import { ERRORS } from '../aws/errors.ts';
import { holdBack } from '../lifecycle/requests.ts';
import { EXTERNAL_NAME } from '../model/annotations.ts';
import { kubectl, kubectlAnnotate, shellCommand } from '../model/commands.ts';
import type { Findings } from '../model/finding.ts';
import { asText, isBlank } from '../model/json.ts';
import type { Manifest } from '../model/manifest.ts';
import type { Resource } from '../model/resource.ts';
import { defineRule, type RuleContext } from '../model/rule.ts';

const KINDS = ['Cluster', 'ServerlessCluster', 'Configuration'].map((kind) => ({ service: 'kafka', kind }));
const ARN = /^arn:[\w-]+:kafka:[\w-]*:\w*:(cluster|configuration)\/\S+$/;

const findings = {
  MskArnMalformed: {
    severity: 'blocked',
    meaning: 'The external name is not a valid MSK ARN.',
    message:
      'The external-name is not an MSK ARN, so nothing is applied. ' +
      'Write arn:<partition>:kafka:<region>:<account>:<cluster or configuration>/<name>/<id>.',
  },
  MskNameConflict: {
    severity: 'blocked',
    meaning: 'The name is taken in AWS, and the ARN is unknown.',
    message: (find: string, adopt: string) =>
      `AWS already has a resource of this name, and its ARN was never saved. Find it with \`${find}\` ` +
      `and, if it is this resource's own, adopt it with \`${adopt}\`.`,
    explains: [ERRORS.mskNameTaken],
  },
  MskNameCached: {
    severity: 'blocked',
    meaning: 'The provider still asks AWS for a plain name.',
    message: (removal?: string) =>
      'AWS answers 403 because the provider asked for a plain name instead of an ARN. ' +
      (removal ? `The Composition did not write that name, so remove it with \`${removal}\`. ` : '') +
      'If that stays once the external-name is an ARN or gone, restart the provider: up to v2.5 it caches the name.',
    explains: [ERRORS.mskReadDenied],
  },
  MskPlainNameDropped: {
    severity: 'warning',
    meaning: 'A plain external-name was dropped.',
    message: (field: string) => `Dropped the external-name, which for MSK must be an ARN. Use ${field} for the name.`,
  },
  MskArnPinned: {
    severity: 'repair',
    meaning: 'The external-name was set to the ARN.',
    message: 'Set the external-name to the ARN, by which the provider finds the resource in AWS.',
    fixes: [(observed) => !isArn(observed.annotation(EXTERNAL_NAME)) && ERRORS.mskNameTaken(observed)],
  },
} satisfies Findings;

type Context = RuleContext<typeof findings>;

export const mskIdentity = defineRule({
  name: 'msk-identity',
  kinds: KINDS,
  findings,
  check(resource, context) {
    const { manifest, observed } = resource;
    const written = manifest.annotation(EXTERNAL_NAME);
    if (written?.trim().startsWith('arn:') && !isArn(written)) {
      // The author meant an existing resource, so dropping the annotation would create a second one.
      context.edit(resource, holdBack(resource), 'MskArnMalformed');
      return;
    }
    const arn = identify(resource, context);
    if (!observed) return;

    const hasPlainName = [written, observed.annotation(EXTERNAL_NAME)].some((name) => name && !isArn(name));
    if (ERRORS.mskReadDenied(observed) && (hasPlainName || ERRORS.mskPlainNameRead(observed))) {
      const isOnlyOnObject = hasPlainName && !written && !arn;
      const removal = isOnlyOnObject ? kubectl('annotate', observed, `${EXTERNAL_NAME}-`) : undefined;
      context.report(resource, 'MskNameCached', removal);
    } else if (!arn && ERRORS.mskNameTaken(observed)) {
      const adopt = kubectlAnnotate(observed, EXTERNAL_NAME, 'ARN');
      context.report(resource, 'MskNameConflict', findCommand(resource.manifest), adopt);
    }
  },
  // If only Crossplane has written the ARN, omitting it in Audit would remove it and lose the resource.
  safeguard(context) {
    for (const resource of context.composition.authored(...KINDS)) {
      if (resource.isApplied && isArn(resource.observed?.annotation(EXTERNAL_NAME))) identify(resource, context);
    }
  },
});

/** Leaves an ARN or nothing as the external-name, and returns it. */
function identify(resource: Resource, context: Context): string | undefined {
  const { manifest, observed } = resource;
  const written = manifest.annotation(EXTERNAL_NAME);
  if (written !== undefined && !isArn(written)) {
    const field = nameFieldOf(manifest);
    // The name cannot change, so one that AWS reports wins.
    const name = asText(observed?.atProvider(field)) ?? written;
    const named = isBlank(resource.get(field)) ? manifest.withParameter(field, name) : manifest;
    context.edit(resource, named.withAnnotation(EXTERNAL_NAME, undefined), 'MskPlainNameDropped', field);
  }
  const known = [written, observed?.annotation(EXTERNAL_NAME), observed?.atProvider('arn'), observed?.atProvider('id')];
  const arn = known.find(isArn);
  if (arn) context.edit(resource, resource.manifest.withAnnotation(EXTERNAL_NAME, arn), 'MskArnPinned');
  return arn;
}

function isArn(value: unknown): value is `arn:${string}` {
  return typeof value === 'string' && ARN.test(value);
}

function findCommand(manifest: Manifest): string {
  // The query is quoted by hand, so it takes only a name that means nothing to the shell or to JMESPath.
  const name = /^[\w.-]+$/.exec(asText(manifest.parameter(nameFieldOf(manifest))) ?? '')?.[0] ?? 'NAME';
  const region = asText(manifest.parameter('region')) ?? 'REGION';
  const [list, query] =
    manifest.kind === 'Configuration'
      ? ['list-configurations', `Configurations[?Name=='${name}'].Arn`]
      : ['list-clusters-v2', `ClusterInfoList[?ClusterName=='${name}'].ClusterArn`];
  return `${shellCommand('aws', 'kafka', list, '--region', region)} --query "${query}" --output text`;
}

function nameFieldOf({ kind }: Manifest): string {
  return kind === 'Configuration' ? 'name' : 'clusterName';
}
