import * as z from 'zod';
import { GENERATE, GROUPS, IMMEDIATELY, MODE, STRATEGY, TLS, TOKEN } from '../../aws/elasticache.ts';
import { ERRORS, failuresOf } from '../../aws/errors.ts';
import { isInAws, mayExist } from '../../aws/existence.ts';
import { hold, holdBack } from '../../lifecycle/requests.ts';
import { optionAnnotation, OWN_STRATEGY, TOKEN_STATE } from '../../model/annotations.ts';
import { kubectlAnnotate } from '../../model/commands.ts';
import type { Findings } from '../../model/finding.ts';
import { asText } from '../../model/json.ts';
import type { Manifest } from '../../model/manifest.ts';
import { allows } from '../../model/policies.ts';
import type { Resource } from '../../model/resource.ts';
import { defineRule, type RuleContext } from '../../model/rule.ts';
import { valuesBehind } from '../../model/secrets.ts';
import {
  isTokenRequired,
  nextStep,
  obstacleTo,
  STAGES,
  withSecurityHeld,
  withStep,
  withTokenOf,
  type Live,
} from './migration.ts';
import * as cache from '../../aws/elasticache.ts';

const NAME = 'elasticache-auth';

const options = {
  migrateTo: z
    .enum(STAGES)
    .default('None')
    .describe('How far to migrate a live group towards the TLS and authentication that the Composition states.'),
};

const NOT_GENERATED = `${GENERATE} needs a Secret to write to, so the cache gets no token. Add ${TOKEN}.`;

const CHECK_SECRET = `Check that the Secret and the key in ${TOKEN} exist.`;

const findings = {
  CacheSecurityInvalid: {
    severity: 'blocked',
    meaning: 'A new group would be refused, or less protected than it asks.',
    message: (fault: string) => `The group is not created as written. ${fault}`,
    explains: [ERRORS.cacheSecurityRefused],
  },
  AwaitingAuthToken: {
    severity: 'progressing',
    meaning: "A new group is withheld until its token's Secret is there.",
    fields: [TOKEN],
    message: `The group is not created until its token is there, since it would ask clients for none. ${CHECK_SECRET}`,
  },
  CacheSecurityHeld: {
    severity: 'blocked',
    meaning: 'AWS cannot change TLS and authentication this far in one update.',
    fields: [TLS, TOKEN, GROUPS],
    message: (reason: string, command?: string) =>
      `TLS and authentication are held as they are in AWS. ${reason}` +
      (command ? ` To take the next step: \`${command}\`` : ''),
    explains: [ERRORS.cacheSecurityRefused],
  },
  AuthTokenKept: {
    severity: 'blocked',
    meaning: 'The Composition removed a token that AWS would keep.',
    message:
      'The token stays, because AWS removes one only in exchange for user groups. ' +
      `Put ${TOKEN} back, or from provider v2.5 add ${GROUPS} with ${STRATEGY}: DELETE.`,
  },
  CacheApiTooOld: {
    severity: 'blocked',
    meaning: "The group's API version may lack the strategy.",
    message:
      `The provider keeps sending an empty token, and this API version may lack ${STRATEGY} to stop it. ` +
      'Move the group to elasticache.aws.upbound.io/v1beta2.',
    explains: [ERRORS.emptyTokenSent, ERRORS.tokenDemanded],
  },
  CacheMigrating: {
    severity: 'progressing',
    meaning: 'A migration is under way.',
    message: (doing: string) => `${doing}. The migration continues when the provider reports this step done.`,
  },
  AuthTokenMissing: {
    severity: 'blocked',
    meaning: 'A live group should have a token, and has none because there is no Secret to take it from.',
    fields: [TOKEN],
    message: (cause: string) => `The cache has no token, and asks clients for none. ${cause}`,
  },
  AuthTokenOptional: {
    severity: 'blocked',
    meaning: 'The cache has its token now, but does not require it.',
    message: (command: string) =>
      'The cache ran without its token, and AWS keeps a token that is added later optional. Once every client sends ' +
      `it, require it with migrateTo: Auth, or with ${STRATEGY}: SET: \`${command}\``,
  },
  AuthTokenNotGenerated: {
    severity: 'warning',
    meaning: '`autoGenerateAuthToken` has no Secret to write to.',
    message: NOT_GENERATED,
  },
  AuthTokenNotApplied: {
    severity: 'warning',
    meaning: 'The connection details show no token yet.',
    fields: [TOKEN],
    message:
      "The cache's connection details show no token, so unless one is just being added, it asks clients for none. " +
      CHECK_SECRET,
  },
  TlsChangeNotImmediate: {
    severity: 'warning',
    meaning: 'TLS is changed without `applyImmediately: true`.',
    message: `AWS changes TLS only with ${IMMEDIATELY}: true. Set it.`,
  },
  AuthStrategySet: {
    severity: 'repair',
    meaning: '`authTokenUpdateStrategy` was set or dropped.',
    message: (strategy: string | undefined) =>
      `${strategy === undefined ? `Dropped ${STRATEGY}` : `Set ${STRATEGY} to "${strategy}"`}, ` +
      'so that the provider sends no token change that would be refused.',
    fixes: [ERRORS.emptyTokenSent, ERRORS.tokenDemanded],
  },
  TlsEnabled: {
    severity: 'repair',
    meaning: 'TLS was turned on for another setting.',
    message: `Set ${TLS}: true, which a token, a user group or a TLS mode needs.`,
  },
  TlsModeDropped: {
    severity: 'repair',
    meaning: 'A mode was dropped from a group without TLS.',
    message: `Dropped ${MODE}, which AWS refuses without TLS. Set ${TLS}: true if you want TLS.`,
  },
  AuthTokenWatched: {
    severity: 'repair',
    meaning: 'A live group is annotated until its token takes effect.',
    message: `Set ${TOKEN_STATE}, which stays until the token takes effect.`,
  },
  CacheMigrated: {
    severity: 'repair',
    meaning: 'The token is required, and the strategy stays `SET`.',
    message: `The token is required, and ${STRATEGY} stays SET while migrateTo is Auth. State SET, then remove migrateTo.`,
  },
  ApplyImmediatelyReset: {
    severity: 'repair',
    meaning: '`applyImmediately` was set back to `false`.',
    message: `Set ${IMMEDIATELY} back to false, since no step needs it now.`,
  },
} satisfies Findings;

type Context = RuleContext<typeof findings, typeof options>;

export const elasticacheAuth = defineRule({
  name: NAME,
  optIn: { migrateTo: 'TlsRequired' },
  kinds: [{ service: 'elasticache', kind: 'ReplicationGroup' }],
  options,
  findings,
  check(group, context) {
    if (isInAws(group.observed)) checkLive(group, group.observed, context);
    else checkNew(group, context);

    if (!group.isApplied) return;
    if (cache.hasToken(group.manifest)) replaceLeftoverDelete(group, context);
    else if (!isSwappingTokenForGroups(group)) mirrorStrategy(group, context);
  },
});

function checkNew(group: Resource, context: Context): void {
  const { observed } = group;
  // There is no status while a create runs, or after a restore from backup.
  const awaitsStatus = observed !== undefined && mayExist(observed) && failuresOf(observed).length === 0;
  if (awaitsStatus) keepToken(group, observed, context);

  const wanted = cache.securityAskedBy(group.manifest);
  const fault = generatesNothing(group) ? NOT_GENERATED : cache.contradictionIn(wanted);
  // A group that is only observed cannot be created wrongly, and withholding it would hide what AWS has.
  if (fault && allows(group.manifest, 'Create')) context.edit(group, holdBack(group), 'CacheSecurityInvalid', fault);
  else if (wouldComeUpOpen(group, context)) context.edit(group, holdBack(group), 'AwaitingAuthToken');
  else if (awaitsStatus && cache.changesSecurity(observed, group.manifest)) {
    const held = withSecurityHeld({ group, observed, current: cache.securityAskedBy(observed) });
    context.edit(group, hold(held), 'CacheSecurityHeld', 'The change waits until the provider reports the group.');
  } else completeTls(group, wanted, context);
}

/** Whether this pass would let the provider create the group, while the Secret or the key of its token is missing. */
function wouldComeUpOpen(group: Resource, { composition }: Context): boolean {
  const { manifest, observed } = group;
  const startsCreate = group.isApplied && allows(manifest, 'Create') && !(observed && allows(observed, 'Create'));
  if (!startsCreate || group.get(GENERATE) === true) return false;
  return valuesBehind(group.get(TOKEN), manifest, composition)?.length === 0;
}

function checkLive(group: Resource, observed: Manifest, context: Context): void {
  const current = cache.securityInAws(group, observed);
  const live = { group, observed, current };
  if (current.token) keepToken(group, observed, context);

  const { migrateTo } = context.optionsOf(group);
  const wanted = cache.securityAskedBy(group.manifest, current);
  const step = nextStep(live, wanted, migrateTo);
  const refusal = step ? obstacleTo(step, live, migrateTo) : cache.refusalOf(current, wanted, group.manifest, observed);
  if (refusal) {
    context.edit(group, hold(withSecurityHeld(live)), 'CacheSecurityHeld', refusal, migrateCommand(live, wanted));
  } else if (step) context.edit(group, hold(withStep(step, live)), 'CacheMigrating', step.doing);
  else {
    completeTls(group, wanted, context);
    if (wanted.tls !== current.tls && group.get(IMMEDIATELY) !== true) context.report(group, 'TlsChangeNotImmediate');
    // Going back to ROTATE would start the last step again.
    if (migrateTo === 'Auth' && wanted.token && isTokenRequired(live) && group.get(STRATEGY) !== 'SET') {
      context.edit(group, group.manifest.withParameter(STRATEGY, 'SET'), 'CacheMigrated');
    }
  }

  // The provider would late-initialize the last step's value, and every later change would skip the maintenance window.
  if (migrateTo !== 'None' && group.get(IMMEDIATELY) === undefined && observed.atProvider(IMMEDIATELY) === true) {
    context.edit(group, group.manifest.withParameter(IMMEDIATELY, false), 'ApplyImmediatelyReset');
  }
  checkGeneration(live, context);
  checkToken(live, step !== undefined && !refusal, context);
}

function checkGeneration({ group, current }: Live, context: Context): void {
  if (!generatesNothing(group)) return;
  if (cache.hasAuth(current) || group.isHandsOff) context.report(group, 'AuthTokenNotGenerated');
  else context.edit(group, { isUnreadyWhileBlocked: true }, 'AuthTokenMissing', NOT_GENERATED);
}

/** The provider takes a missing Secret for an empty token, and reports no error. */
function checkToken(live: Live, isMigrating: boolean, context: Context): void {
  const { group, observed, current } = live;
  if (!cache.hasToken(group.manifest) || current.tls !== 'required' || current.groups) return;
  const state = tokenStateOf(live);
  if (state) context.edit(group, group.manifest.withAnnotation(TOKEN_STATE, state), 'AuthTokenWatched');

  if (cache.lacksToken(group)) {
    if (state === 'missed' && !isMigrating) {
      context.edit(group, { isUnreadyWhileBlocked: true }, 'AuthTokenMissing', CHECK_SECRET);
      return;
    }
    if (state === 'adding' && !isMigrating) context.report(group, 'CacheMigrating', 'Adding the token');
    if (cache.hasToken(observed)) context.report(group, 'AuthTokenNotApplied');
  } else if (state === 'missed' && cache.showsToken(group) && !isMigrating) {
    const command = kubectlAnnotate(observed, optionAnnotation(NAME, 'migrateTo'), 'Auth');
    context.edit(group, { isUnreadyWhileBlocked: true }, 'AuthTokenOptional', command);
  }
}

/** A request with no connection details, as in a plan, changes nothing of what is remembered. */
function tokenStateOf(live: Live): string | undefined {
  const { group, observed } = live;
  const last = observed.annotation(TOKEN_STATE);
  if (cache.showsToken(group)) return last === 'missed' && !isTokenRequired(live) ? last : undefined;
  if (last !== undefined || !cache.lacksToken(group) || group.isHandsOff) return last;
  // The status shows a new strategy only once the update that brings the token has ended.
  const strategy = asText(observed.forProvider(STRATEGY));
  const isOnItsWay =
    !cache.hasToken(observed) || (strategy !== undefined && strategy !== observed.atProvider(STRATEGY));
  return isOnItsWay ? 'adding' : 'missed';
}

/** The command is offered only if it would work: an annotation in the Composition outranks one on the object. */
function migrateCommand(live: Live, wanted: cache.Security): string | undefined {
  const annotation = optionAnnotation(NAME, 'migrateTo');
  const step = nextStep(live, wanted, 'Auth');
  if (!step || obstacleTo(step, live, step.stage) || live.group.manifest.annotation(annotation)) return undefined;
  return kubectlAnnotate(live.observed, annotation, step.stage);
}

function completeTls(group: Resource, wanted: cache.Security, context: Context): void {
  if (cache.isSecondary(group.manifest)) return;
  const isImplied = group.get(TLS) === undefined && wanted.tls !== 'off' && (cache.hasAuth(wanted) || group.get(MODE));
  if (isImplied) context.edit(group, group.manifest.withParameter(TLS, true), 'TlsEnabled');
  // A live group ignores initProvider, and without the mode there it would be recreated as plaintext.
  const mode = isInAws(group.observed) ? group.manifest.forProvider(MODE) : group.get(MODE);
  if (wanted.tls !== 'off' || mode === undefined) return;
  context.edit(group, group.manifest.withoutParameter(MODE), 'TlsModeDropped');
}

/** AWS would keep the token, and the spec would no longer say so. */
function keepToken(group: Resource, observed: Manifest, context: Context): void {
  if (!cache.hasToken(observed) || cache.hasToken(group.manifest) || cache.hasGroups(group.manifest)) return;
  context.edit(group, hold(withTokenOf(group.manifest, observed)), 'AuthTokenKept');
}

function generatesNothing(group: Resource): boolean {
  return group.get(GENERATE) === true && !cache.hasToken(group.manifest);
}

/** The provider refuses a token together with DELETE, and would late-initialize the one in its state. */
function replaceLeftoverDelete(group: Resource, context: Context): void {
  const isLeftOver = [group.observed?.forProvider(STRATEGY), group.observed?.atProvider(STRATEGY)].includes('DELETE');
  if (!isLeftOver || group.get(STRATEGY) !== undefined) return;
  context.edit(group, group.manifest.withParameter(STRATEGY, 'ROTATE'), 'AuthStrategySet', 'ROTATE');
}

/** The one way to remove a token is DELETE and the user groups in one update. */
function isSwappingTokenForGroups(group: Resource): boolean {
  const { manifest, observed } = group;
  if (group.get(STRATEGY) !== 'DELETE' || !cache.hasGroups(manifest) || cache.hasAttachedGroups(group)) return false;
  return cache.hasToken(observed) || (cache.hasGroups(observed) && observed?.parameter(STRATEGY) === 'DELETE');
}

/** The provider calls AWS whenever the strategy differs from its state, even with no token to send. */
function mirrorStrategy(group: Resource, context: Context): void {
  const { manifest, observed } = group;
  const isDemanded = observed !== undefined && ERRORS.tokenDemanded(observed);
  const isWritable = cache.hasModernFields(group, [STRATEGY]);
  const isOwnDelete = isWritable && (isDemanded || observed?.annotation(OWN_STRATEGY) === 'DELETE');
  // Before provider v2 an absent strategy defaults to ROTATE, which "" suppresses. Namespaced kinds came with v2.
  const mirrored = asText(observed?.atProvider(STRATEGY)) ?? (manifest.aws?.namespaced ? undefined : '');
  const strategy = isOwnDelete ? 'DELETE' : isWritable ? mirrored : undefined;

  let edited = group.get(STRATEGY) === strategy ? manifest : manifest.withoutParameter(STRATEGY);
  if (strategy !== undefined) edited = edited.withParameter(STRATEGY, strategy);
  if (isOwnDelete) edited = edited.withAnnotation(OWN_STRATEGY, 'DELETE');
  context.edit(group, edited, 'AuthStrategySet', strategy);
  const isStuck = isDemanded || (observed !== undefined && ERRORS.emptyTokenSent(observed));
  if (isStuck && !isWritable) context.report(group, 'CacheApiTooOld');
}
