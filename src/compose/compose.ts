import type { Retirement } from '../blueprints/blueprint.ts';
import { PART_FINDINGS } from '../blueprints/findings.ts';
import { CONNECTION_PART, keyOf } from '../blueprints/names.ts';
import type { Held } from '../blueprints/site.ts';
import { successionsOf } from '../effects/succession.ts';
import { PARTS } from '../lifecycle/protect.ts';
import { holdBack, retire, retireAsOrphan, revoke } from '../lifecycle/requests.ts';
import type { Findings } from '../model/finding.ts';
import { formatPath } from '../model/json.ts';
import type { Log } from '../model/log.ts';
import { allows, isOrphaned } from '../model/policies.ts';
import { listOf } from '../model/prose.ts';
import type { ObservedResource, Resource } from '../model/resource.ts';
import { adopting, ADOPTION_FINDINGS } from './adoption.ts';
import { placesFromEntry } from './fixed.ts';
import type { Plan } from './plan.ts';
import { parameterBehind } from './sources.ts';

const findings = {
  ParameterFixed: {
    severity: 'blocked',
    meaning: 'A fixed parameter was changed.',
    message: (path: string, reason: string) => `${path} ${reason}`,
  },
  ParameterDeferred: {
    severity: 'progressing',
    meaning: 'A parameter applies in steps.',
    message: (path: string, reason: string) => `${path} ${reason}`,
  },
  ParameterForbidden: {
    severity: 'blocked',
    meaning: 'The XR crosses a line that the Composition draws.',
    message: (path: string, reason: string) => `${path} ${reason}`,
  },
  KeyOccupied: {
    severity: 'progressing',
    meaning: "A resource of another kind has a part's key.",
    message: (entry: string) =>
      `A resource of another kind has this key. The entry "${entry}" will be composed once that resource is gone.`,
  },
  PartWaiting: {
    severity: 'progressing',
    meaning: 'A part waits for what it depends on.',
    message: (keys: readonly string[]) => `Waiting for ${listOf(keys)}.`,
  },
  PartRetired: {
    severity: 'note',
    meaning: "An entry no longer needs its security group or a token's copy.",
    message: 'The entry no longer needs this part, so it is deleted.',
  },
  AccessRevoked: {
    severity: 'progressing',
    meaning: 'An orphaned grant, rule, route, autoscaler or token copy is being deleted.',
    message:
      'The entry no longer has this part, which would stay in effect, so it is deleted from AWS although deletionPolicy is Orphan.',
  },
  EnvironmentMissing: {
    severity: 'warning',
    meaning: "The environment has nothing at the entry's path.",
    message: (entry: string, path: string) =>
      `The environment has nothing at ${path}, so the entry "${entry}" skips it. ` +
      'Check the path, and that an earlier step loads the EnvironmentConfigs.',
  },
  ...ADOPTION_FINDINGS,
  ...PART_FINDINGS,
  ...PARTS.findings,
} satisfies Findings;

export const COMPOSE = { name: PARTS.name, findings };

export type ComposeLog = Log<typeof findings>;

/** Makes this step the author of every planned part. The rules then treat them as anyone's. */
export function composeEntry(plan: Plan, log: ComposeLog): void {
  const { entry, parameters, parts, site } = plan;
  if (!parameters.isWanted) return;
  const resourceOf = (part: string): Resource => log.composition.ensure(keyOf(entry.name, part));
  const occupied = occupiedPart(plan);
  // Crossplane knows a resource by its key alone: it would lose track of the one that is there.
  if (occupied) {
    const blocker = resourceOf(occupied);
    log.edit(blocker, { holds: true }, 'KeyOccupied', entry.name);
    for (const part of site.existing)
      if (part !== blocker) log.edit(part, holdBack(part), 'PartWaiting', [blocker.key]);
    return;
  }

  for (const [part, planned] of parts) {
    const { awaited, reports, trespasses } = planned;
    const { manifest, finding } = adopting(plan, part, planned);
    const resource = resourceOf(part);
    resource.compose(manifest, {
      entry: entry.name,
      part,
      approves: placesFromEntry(part, site),
      parameterBehind: (field) => {
        const parameter = parameterBehind(plan, part, field);
        return parameter && formatPath([entry.from, parameter]);
      },
    });
    for (const report of reports) log.report(resource, ...report);
    if (awaited.length === 0 && trespasses.length === 0) {
      if (finding) log.edit(resource, { holds: true }, ...finding);
      continue;
    }
    // A TaskDefinition's generations have keys of their own.
    const generations = site.existing.filter(
      ({ key, observed }) =>
        key.startsWith(`${resource.key}-`) && observed.kind === manifest.kind && !observed.isBeingDeleted,
    );
    for (const one of [resource, ...generations]) {
      for (const { parameter, reason } of trespasses)
        log.edit(one, holdBack(one), 'ParameterForbidden', formatPath([entry.from, parameter]), reason);
      if (trespasses.length === 0) log.edit(one, holdBack(one), 'PartWaiting', awaited);
    }
  }
  for (const part of site.existing.filter(({ isUnclaimed }) => isUnclaimed)) {
    const how = part.removal === 'orphan' ? undefined : retirementOf(plan, part.key);
    if (wouldStayInEffect(plan, part)) log.edit(part, revoke(part), 'AccessRevoked');
    else if (how) log.edit(part, how === 'orphan' ? retireAsOrphan(part) : retire(part.observed), 'PartRetired');
  }
  // Its details are filled in after the rules, which must not take it for vanished meanwhile.
  const secret = plan.blueprint.connection && site.observed(CONNECTION_PART);
  if (secret) resourceOf(CONNECTION_PART).compose(secret.asDesired(), { entry: entry.name, part: CONNECTION_PART });
  if (parameters.isEnvironmentMissing) log.report(undefined, 'EnvironmentMissing', entry.name, entry.environment ?? '');
  for (const one of site.held) holdParameter(plan, one, log);
}

export function holdParameter({ entry, parameters }: Plan, held: Held, log: ComposeLog): void {
  const resource = log.composition.ensure(keyOf(entry.name, held.part));
  const path = formatPath(parameters.locate(held.parameter.split('.')));
  log.edit(resource, { holds: true }, held.isDeferred ? 'ParameterDeferred' : 'ParameterFixed', path, held.reason);
}

/** `Orphan` is for the end of the stack. An entry that stays would otherwise be bound by what it no longer states. */
function wouldStayInEffect({ blueprint, site }: Plan, part: ObservedResource): boolean {
  const { observed, removal } = part;
  if (!blueprint.revokes?.includes(observed.kind) || !isOrphaned(observed) || observed.isBeingDeleted) return false;
  if (removal === 'orphan' || !allows(observed, 'Create') || !allows(observed, 'Update')) return false;
  // Another key may have taken the object over.
  const { successors, possibleSuccessor } = successionsOf([part], site.composition.resources, () => false)(part);
  return successors.length === 0 && !possibleSuccessor;
}

function retirementOf({ entry, blueprint }: Plan, key: string): Retirement | undefined {
  const part = key.slice(keyOf(entry.name, '').length).replace(/-\d+$/, '');
  const isNamed = (name: string): boolean =>
    blueprint.partsOfUse?.includes(name) ? part.endsWith(`-${name}`) : part === name;
  return Object.entries(blueprint.retires).find(([name]) => isNamed(name))?.[1];
}

function occupiedPart({ blueprint, parts, site }: Plan): string | undefined {
  const wanted = new Map<string, { group: string; kind: string }>(
    [...parts].map(([name, { manifest }]) => [name, manifest]),
  );
  if (blueprint.connection) wanted.set(CONNECTION_PART, { group: '', kind: 'Secret' });
  return [...wanted].find(([part, { group, kind }]) => {
    const observed = site.observed(part);
    return observed && (observed.group !== group || observed.kind !== kind);
  })?.[0];
}
