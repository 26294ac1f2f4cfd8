import {
  Ready,
  Resource,
  RunFunctionResponse,
  Severity,
  Status,
  Target,
  type Condition,
  type Result,
} from '@crossplane-org/function-sdk-typescript';
import { conditionsOf, type Outcome, type ReportedCondition } from '../engine/pass.ts';
import { shortened } from '../engine/verdict.ts';
import type { Composition } from '../model/composition.ts';
import { formatFinding } from '../model/finding.ts';
import type { Manifest } from '../model/manifest.ts';
import { encode, entryOf, type Part } from './encode.ts';
import { ResourceField, ResponseField, StateField } from './fields.ts';
import { LazyStruct } from './lazy-struct.ts';
import { EMPTY, type Message } from './message.ts';
import type { Request } from './request.ts';

/** Crossplane 2 does not poll: the TTL schedules the next pass. */
const TTL_SECONDS = { settled: 60, progressing: 10 };

/** Each becomes an event on the XR and the claim. */
const MAX_RESULTS = 50;

/** Room for edits, so that the buffer of a typical response is allocated once. */
const GROWTH = 1.25;

const IS_READY = Resource.encode(Resource.create({ ready: Ready.READY_TRUE })).finish();
const IS_UNREADY = Resource.encode(Resource.create({ ready: Ready.READY_FALSE })).finish();

/** What differs from the Resource message that came in. */
interface Changes {
  readonly manifest?: Manifest;
  readonly ready?: boolean;
  readonly connectionDetails?: ReadonlyMap<string, Uint8Array>;
}

/** Without a composition, the desired state goes back as it came. */
export function writeResponse(request: Request, outcome: Outcome, composition?: Composition): Uint8Array {
  const report = RunFunctionResponse.encode({
    meta: {
      tag: request.tag,
      ttl: { seconds: outcome.state === 'Progressing' ? TTL_SECONDS.progressing : TTL_SECONDS.settled, nanos: 0 },
    },
    conditions: conditionsOf(outcome).map(toCondition),
    results: resultsOf(outcome),
    desired: undefined,
    requirements: composition && requirementsOf(composition),
  }).finish();
  const parts: Part[] = [report];
  const desired = composition ? desiredStateOf(request, composition) : request.desired && [request.desired.bytes];
  if (desired) parts.push({ field: ResponseField.desired, parts: desired });
  const [context, added] = [request.context?.bytes, outcome.context ?? {}];
  // Two Structs, one after the other, are one Struct.
  if (context ?? Object.keys(added).length > 0)
    parts.push({ field: ResponseField.context, parts: [context ?? EMPTY.bytes, { struct: added }] });
  return encode(parts, Math.ceil(GROWTH * (request.desired?.bytes.length ?? 0)));
}

function requirementsOf({ requirements }: Composition): RunFunctionResponse['requirements'] {
  if (requirements.size === 0) return undefined;
  const selectors = [...requirements].map(
    ([name, { labels, name: matchName, ...type }]) =>
      [name, { ...type, ...(labels ? { matchLabels: { labels } } : { matchName }) }] as const,
  );
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- Crossplane 1 reads only extraResources.
  return { extraResources: Object.fromEntries(selectors), resources: Object.fromEntries(selectors), schemas: {} };
}

function toCondition({ isTrue, ...rest }: ReportedCondition): Condition {
  const status = isTrue ? Status.STATUS_CONDITION_TRUE : Status.STATUS_CONDITION_FALSE;
  return { ...rest, status, target: Target.TARGET_COMPOSITE_AND_CLAIM };
}

function resultsOf({ fatal, findings, isNews }: Outcome): Result[] {
  const target = Target.TARGET_COMPOSITE_AND_CLAIM;
  if (fatal !== undefined) return [{ severity: Severity.SEVERITY_FATAL, reason: 'Fatal', message: fatal, target }];
  return findings.slice(0, isNews ? MAX_RESULTS : 0).map((finding) => ({
    severity: ['repair', 'note'].includes(finding.severity) ? Severity.SEVERITY_NORMAL : Severity.SEVERITY_WARNING,
    reason: finding.code,
    message: shortened(formatFinding(finding)),
    target,
  }));
}

function desiredStateOf(request: Request, { composite, resources }: Composition): Part[] {
  const fields: Part[] = request.desired?.fieldsExcept([StateField.composite, StateField.resources]) ?? [];

  const original = request.desired?.child(StateField.composite);
  const { authored, desired, ready, connectionDetails } = composite;
  if (original || desired !== authored || ready !== undefined || connectionDetails.size > 0) {
    const changes = { manifest: desired === authored ? undefined : desired, ready, connectionDetails };
    fields.push({ field: StateField.composite, parts: resourceOf(original, changes) });
  }

  for (const resource of resources.filter(({ isEmitted }) => isEmitted)) {
    const received = request.desiredResources.get(resource.key);
    const { emitted } = resource;
    const isUnchanged = received && !resource.origin && emitted === resource.authored;
    const changes = { manifest: isUnchanged ? undefined : emitted, ready: resource.ready };
    if (isUnchanged && changes.ready === undefined) fields.push(received.whole.bytes);
    else fields.push(entryOf(StateField.resources, resource.key, resourceOf(received?.value, changes)));
  }
  return fields;
}

function resourceOf(received: Message | undefined, { manifest, ready, connectionDetails }: Changes): Part[] {
  const replaced = [
    ...(manifest ? [ResourceField.resource] : []),
    ...(ready === undefined ? [] : [ResourceField.ready]),
  ];
  const fields: Part[] = (received ?? EMPTY).fieldsExcept(replaced);
  if (manifest) fields.unshift({ field: ResourceField.resource, parts: structOf(manifest) });
  for (const [name, value] of connectionDetails ?? [])
    fields.push(entryOf(ResourceField.connectionDetails, name, [value]));
  if (ready !== undefined) fields.push(ready ? IS_READY : IS_UNREADY);
  return fields;
}

/** If only the metadata was edited, the rest is copied as it came. */
function structOf(manifest: Manifest): Part[] {
  const { source, editedMetadata: metadata } = manifest;
  if (metadata && source instanceof LazyStruct) return [...source.fieldsExcept('metadata'), { struct: { metadata } }];
  return [{ struct: manifest.toJSON() }];
}
