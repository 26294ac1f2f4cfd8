// A typo in a template, or a renamed key, makes Crossplane delete a database while the XR stays green. This file has
// what users see of the protection against that: its options and its findings.
import * as z from 'zod';
import { hasRevisions } from '../aws/ecs/revisions.ts';
import { generatedSecretOf, hasOneTimeSecret, isReplaceable } from '../aws/kinds.ts';
import type { Loss } from '../aws/losses/index.ts';
import type { Removal } from '../effects/assess.ts';
import { doubtAbout, holdsVolumes } from '../effects/data.ts';
import type { Shift } from '../effects/renames.ts';
import { ALLOW_DELETE, ALLOW_RECREATE, EXTERNAL_NAME, MOVING_TO } from '../model/annotations.ts';
import { kubectl, kubectlAnnotate } from '../model/commands.ts';
import type { Findings } from '../model/finding.ts';
import { asText } from '../model/json.ts';
import type { Manifest } from '../model/manifest.ts';
import { isManagedResource, isOrphaned } from '../model/policies.ts';
import { count, listOf } from '../model/prose.ts';
import type { ObservedResource, Resource } from '../model/resource.ts';
import type { Rule, RuleContext } from '../model/rule.ts';
import { isWrapper } from '../model/wrappers.ts';
import { approvingChanges, approvingDeletion, movedEntry, removedLine, type Change } from './approvals.ts';
import { GAP_FINDINGS, gapOf, isSettling, readyPasses } from './gap.ts';
import { MOVE_FINDINGS } from './move.ts';

const options = {
  kinds: z
    .array(z.string().regex(/^[A-Z]\w*(\.[a-z0-9-]+)*$/, 'must be Kind.group, such as XDatabase.example.org'))
    .default([])
    .describe('Further kinds that hold data, each as Kind.group.'),
};

/** A blueprint's parts go by the marks on them, so they need no input, and are protected in every mode. */
export const PARTS = {
  name: 'compose',
  findings: {
    PartVanished: {
      severity: 'blocked',
      meaning: 'A part of a database, cache or Kafka cluster is no longer composed.',
      message: (entry: string, old: Removal, companions: readonly string[]) =>
        `The entry "${entry}" no longer composes this part, so the step keeps it. Restore the entry and its ` +
        `parameters. ${deleting(old, companions)}`,
    },
    ConnectionSecretKept: {
      severity: 'repair',
      meaning: "An entry's connection Secret stays while its parts do.",
      message: 'This Secret is kept for as long as a part of its entry is.',
    },
    ...MOVE_FINDINGS,
  } satisfies Findings,
};

export interface Vanishing {
  readonly old: Removal;
  /** The keys that are kept only for its sake. */
  readonly companions: readonly string[];
  /** The new keys that it may have been renamed to, as a list in words. */
  readonly twins: string;
  /** The one new key that it may have been renamed to. */
  readonly likely: Resource | undefined;
}

/** A condition's message holds 4,000 characters. */
const LONGEST_LIST = 3000;

function fitting(items: readonly string[]): string[] {
  let length = 0;
  const end = items.findIndex((item) => (length += item.length + 2) > LONGEST_LIST);
  return items.slice(0, end < 0 ? undefined : end);
}

const STAKES = {
  namespace: 'would be deleted with everything in the namespace, including its volumes',
  'unknown kind': 'may hold data, since this release does not know its AWS kind',
};

function deleting({ resource, holdsData, successors }: Removal, companions: readonly string[] = []): string {
  const isSpared = successors.length > 0 || (isManagedResource(resource.observed) && isOrphaned(resource.observed));
  const data = doubtAbout(resource.observed) ? 'ANY DATA IN IT' : 'ITS DATA';
  const own = isSpared ? ', which leaves its data in AWS' : holdsData ? ` and DELETE ${data}` : '';
  const action = isSpared || holdsData ? `remove the resource${own}` : 'delete it';
  const named = fitting(companions);
  const rest = named.length < companions.length ? ` and ${companions.length - named.length} more` : '';
  const others = named.length > 0 ? `and delete ${named.join(', ')}${rest} with it, ` : '';
  return `To ${action}, ${others}${approvingDeletion(resource)}`;
}

function vanishedMessage({ old, companions, twins, likely }: Vanishing): string {
  const { key, observed, authored } = old.resource;
  const doubt = doubtAbout(observed);
  const stake = old.ward ? `is the ${old.ward.role} of data that stays` : doubt ? STAKES[doubt] : 'holds data';
  const cause = authored ? `its key now holds a ${authored.type}` : 'no step composes it any more';
  const line = `\`moved: [${movedEntry({ from: key, to: likely?.key ?? 'NEW' })}]\``;
  const sentences = [
    `This ${observed.kind} ${stake}, and ${cause}.`,
    companions.length > 0 ? `The step keeps it, together with ${listOf(companions)}.` : 'The step keeps it.',
    twins && `If it was renamed to ${likely?.key ?? `one of ${twins}`}, add ${line} to the step's input.`,
    !authored && 'If a later step composes it, put this step after that one.',
    deleting(old, companions),
  ];
  return sentences.filter(Boolean).join(' ');
}

function renamedMessage({ old, companions, twins, likely }: Vanishing): string {
  const { key, observed } = old.resource;
  const line = `\`moved: [${movedEntry({ from: key, to: likely?.key ?? 'NEW' })}]\``;
  return (
    `This key seems to be renamed to ${likely?.key ?? `one of ${twins}`}, which would delete the ${observed.kind} and ` +
    `create another, so the step keeps it. To move it, add ${line} to the step's input. ${deleting(old, companions)}`
  );
}

function regroupedMessage({ old }: Vanishing): string {
  const { observed } = old.resource;
  const { key, manifest } = old.rename?.to ?? old.resource;
  const cause = `${key} is this kind in the API group ${manifest.group}, which would not adopt what this resource stands for, so the step keeps it.`;
  if (!observed.aws)
    return `${cause} To leave that in place, add ${removedLine(old.resource, false)} to the step's input. ${deleting(old)}`;
  const name = observed.annotation(EXTERNAL_NAME) ?? asText(observed.atProvider('id')) ?? observed.name ?? '';
  return `${cause} To move it, give ${key} the same region and the annotation \`${EXTERNAL_NAME}: ${JSON.stringify(name)}\`. If it is meant to be another object, give it a key of its own.`;
}

function credentialMessage({ resource }: Removal): string {
  const field = generatedSecretOf(resource.observed);
  const cause = `The move would delete this resource, and with it the Secret in its ${field ?? 'writeConnectionSecretToRef'}`;
  return field === undefined
    ? `${cause}, which AWS gives only once. Copy that Secret without its ownerReferences, and then add ${removedLine(resource, false)} to the step's input.`
    : `${cause}, which the provider generated. Copy that Secret to another name without its ownerReferences. In the new resource, name the copy in ${field} and turn the generation off.`;
}

function destructiveMessage(losses: readonly Loss[], observed: Manifest): string {
  const where = isWrapper(observed) ? ' in the manifest' : '';
  const harms = losses.map(({ field, what }) => `The change of spec.forProvider.${field}${where} ${what}.`);
  return `${harms.join(' ')} No part of the new spec is applied. Revert the change. To approve it, ${approvingChanges(losses, observed)}`;
}

function movesMessage(entries: readonly string[]): string {
  const shown = fitting(entries);
  const rest = entries.length - shown.length;
  return (
    `${count(entries.length, 'key')} seem to be renamed. To move their resources, add this to the step's input: ` +
    `\`moved: [${shown.join(', ')}]\`${rest > 0 ? ` The other ${rest} follow once those have moved.` : ''}`
  );
}

const awaitingMessage = ({ resource }: Removal, sibling: Resource): string =>
  `This resource is no longer composed, and is kept until ${sibling.key} is Ready. To delete it now, ${approvingDeletion(resource)}`;

const findings = {
  DeletionHeld: {
    severity: 'blocked',
    meaning: 'What holds or guards data is no longer composed.',
    message: vanishedMessage,
  },
  RenameHeld: {
    severity: 'blocked',
    meaning: 'A resource that others can refer to has a renamed key.',
    message: renamedMessage,
  },
  MovesSuggested: {
    severity: 'blocked',
    meaning: 'Lists the `moved` entries for several renamed keys.',
    message: movesMessage,
  },
  MoveNotApplied: {
    severity: 'blocked',
    meaning: 'An entry of `moved` leads to no new key of the same kind.',
    message: ({ movedTo, observed }: ObservedResource) =>
      `input.moved leads to ${listOf(movedTo)}, which is not a new key of the same group and kind, so the step keeps this ` +
      `resource. Correct the entry. To delete the resource, take the entry out, or run: \`${kubectlAnnotate(observed, ALLOW_DELETE, 'true')}\``,
  },
  MovedStillComposed: {
    severity: 'warning',
    meaning: 'A `from` in `moved` is still composed.',
    message: (to: string) =>
      `input.moved does not apply, because this key is still composed. The resource stays here, and ${to} is created anew.`,
  },
  ShiftHeld: {
    severity: 'blocked',
    meaning: "One key describes another key's object.",
    message: ({ claimant, holder }: Shift) =>
      `${claimant.key} now describes the object under ${holder.key}. Crossplane goes by keys, and would give ` +
      'one object the spec of another, so both are held. Put the keys back as they were, or give every such resource ' +
      'a new key that follows its name.',
  },
  ApiGroupChangeHeld: {
    severity: 'blocked',
    meaning: 'A move to the other API group lacks the external name.',
    message: regroupedMessage,
  },
  MoveLosesCredential: {
    severity: 'blocked',
    meaning: 'A move between API groups would lose a credential.',
    message: credentialMessage,
  },
  MoveNeedsApproval: {
    severity: 'blocked',
    meaning: 'A move between API groups also changes the provider config, or destroys data.',
    message: (changes: readonly Change[], observed: Manifest) =>
      `The move to the other API group also changes ${listOf(changes.map(({ field }) => field))}, which may leave the ` +
      `data behind or destroy some, so the step keeps this resource. To approve it, ${approvingChanges(changes, observed)}`,
  },
  MoveOfEmptyCopy: {
    severity: 'progressing',
    meaning: 'A move between API groups waits until `CreatedAgain` is acknowledged.',
    message: `This resource moves to the other API group once ${ALLOW_RECREATE} says that its data has been seen to.`,
  },
  CannotOrphan: {
    severity: 'blocked',
    meaning: '`destroy: false` needs a managed resource.',
    message: (observed: Manifest) =>
      `input.removed says destroy: false, but only a managed resource can be orphaned, so this ${observed.kind} is kept. ` +
      (holdsVolumes(observed) ? 'Set the reclaim policy of its volumes to Retain' : 'Orphan whatever it composes') +
      ', and then say destroy: true.',
  },
  Orphaning: {
    severity: 'progressing',
    meaning: 'The resource is orphaned for `destroy: false`.',
    message: (observed: Manifest) =>
      'This resource is orphaned and then deleted, as input.removed asks. AWS is left alone.' +
      ((generatedSecretOf(observed) ?? hasOneTimeSecret(observed)) ? ' Its Secrets are deleted with it.' : ''),
  },
  RemovedStillComposed: {
    severity: 'warning',
    meaning: 'A key in `removed` is still composed.',
    message:
      'input.removed lists this key, which is still composed. Take the entry out, or it will approve a later typo.',
  },
  BadApproval: {
    severity: 'warning',
    meaning: '`allow-change` or `allow-recreate` has a bad value.',
    message: (annotation: string, fault: string) => `The annotation ${annotation} is not valid: ${fault}.`,
  },
  AllowDeleteVoid: {
    severity: 'warning',
    meaning: '`allow-delete` was given too early.',
    message: (observed: Manifest) =>
      `${ALLOW_DELETE} is void, because this resource is still composed. Give it again once the step holds the ` +
      `deletion, or use input.removed. To clear this warning: \`${kubectl('annotate', observed, `${ALLOW_DELETE}-`)}\``,
  },
  KeptWithData: {
    severity: 'repair',
    meaning: 'The resource vanished beside one that is kept.',
    message: (data: string) => `No step composes this resource any more. It is kept for as long as ${data} is.`,
  },
  KeptAfterHold: {
    severity: 'progressing',
    meaning: "A hold has ended, and the XR's status is still settling.",
    message: "This resource is no longer composed, and is kept until the XR's status has settled.",
  },
  KeptForSibling: {
    severity: 'progressing',
    meaning: 'The resource vanished while another is not Ready.',
    message: awaitingMessage,
  },
  KeptForFailedSibling: {
    severity: 'blocked',
    meaning: 'The resource vanished while another has an error.',
    message: awaitingMessage,
  },
  TwinWithheld: {
    severity: 'progressing',
    meaning: 'A new key would create an empty copy of a kept resource.',
    message: (old: string) =>
      `This looks like a rename of ${old}, so it is not created while the old resource is kept. To have both, compose the old key again.`,
  },
  KindChanging: {
    severity: 'progressing',
    meaning: 'The key changes kind, so the old resource goes first.',
    message:
      'The key now holds another kind. The old resource is deleted first, since Crossplane would leave it behind.',
  },
  DestructiveChangeHeld: {
    severity: 'blocked',
    meaning: 'A change would destroy data in place.',
    fields: (losses: readonly Loss[]) => losses.map(({ field }) => field),
    message: destructiveMessage,
  },
  NewExpiryHeld: {
    severity: 'blocked',
    meaning: 'A new lifecycle policy would expire existing data.',
    message: (key: string, losses: readonly Loss[], incumbent: Manifest) =>
      `The new resource ${key} ${listOf(losses.map(({ what }) => what))}, including what is there already, so it is ` +
      `not created, and this ${incumbent.kind} is held. To approve it, ${approvingChanges(losses, incumbent)}`,
  },
  ExpiryWithheld: {
    severity: 'progressing',
    meaning: 'A new lifecycle policy waits for its approval.',
    message: (incumbent: string) => `This resource is withheld until the finding on ${incumbent} is approved.`,
  },
  CreatedAgain: {
    severity: 'blocked',
    meaning: 'The provider has created a lost resource again, without its data.',
    message: (observed: Manifest, time: string) =>
      `AWS lost this ${observed.kind}, and the provider created it again at ${time}, so it may be EMPTY. Restore ` +
      `its data, and then run: \`${kubectlAnnotate(observed, ALLOW_RECREATE, time)}\``,
  },
  CameBackEmpty: {
    severity: 'warning',
    meaning: 'A queue, log group, cache or the like was created again.',
    message: (observed: Manifest, time: string) =>
      `AWS lost this ${observed.kind} and what was in it. The provider created it again at ${time}.`,
  },
  ...MOVE_FINDINGS,
  ...GAP_FINDINGS,
} satisfies Findings;

export type ProtectContext = RuleContext<typeof findings, typeof options>;

export const protect: Rule<typeof findings, typeof options> = {
  name: 'protect',
  options,
  findings,

  // A template that reads the XR's status sees a moved resource late. Other rules count for the kinds that they replace.
  safeguard({ composition }) {
    for (const resource of composition.resources) {
      const { authored, observed } = resource;
      if (!authored || !isSettling(observed) || hasRevisions(authored) || isReplaceable(authored)) continue;
      // An earlier run of the function is still moving it.
      if (authored.annotation(MOVING_TO)) continue;
      const gap = gapOf('protect', resource, 'always');
      // An object that has moved is as Ready as it ever was, and a count above 0 has begun already.
      const isSeen = observed?.annotation(MOVING_TO) !== undefined || readyPasses(observed) !== 0;
      composition.gaps.push(isSeen ? { ...gap, isReady: true, hasFailed: false } : gap);
    }
  },
};
