// From the files that `crossplane render` takes to the stack of one XR, as it would be if they were applied.
import { COMPOSITION_KEY } from '../model/annotations.ts';
import { groupBy } from '../model/collections.ts';
import { asList, asObject, asText, getIn, merge, pick, type JsonObject } from '../model/json.ts';
import type { Manifest } from '../model/manifest.ts';
import { listOf } from '../model/prose.ts';
import { Cluster, hasKey, uidOf, type Document, type Member } from './cluster.ts';
import { unreadable } from './errors.ts';
import { isOurStep, slotsOf, type Read, type Stack } from './stack.ts';

export interface Paths {
  readonly xr: string;
  readonly composition?: string;
  readonly desired?: readonly string[];
  readonly observed?: readonly string[];
  readonly environment?: readonly string[];
}

/** What a path on the command line holds, and its name for an error. */
export interface Contents {
  readonly name: string;
  readonly documents: readonly Document[];
}

interface Pipeline {
  readonly file: string;
  readonly hasStep: boolean;
  readonly input: JsonObject | undefined;
  readonly compositeKind: string | undefined;
  readonly earlierSteps: readonly string[];
}

export interface Proposal extends Stack {
  /** All of `--observed`, whichever XR composes it. */
  readonly cluster: Cluster;
  readonly liveXr: Manifest | undefined;
  readonly pipeline: Pipeline | undefined;
  /** Whether `--desired` was given, even if it holds nothing. */
  readonly isRendered: boolean;
  readonly notes: readonly string[];
}

/** Kubernetes, Crossplane and its providers define no composite kinds. */
const NOT_A_COMPOSITE =
  /^[^.]*$|\.k8s\.io$|(^|\.)(apiextensions|pkg|render|fn)\.crossplane\.io$|(^|\.)aws(\.m)?\.upbound\.io$/;

export function proposalOf(paths: Paths, read: (path: string) => Contents): Proposal {
  const clusterAt = (all: readonly string[] = []): Cluster => new Cluster(all.flatMap((path) => read(path).documents));
  const xrs = clusterAt([paths.xr]).objects;
  const pipeline = paths.composition === undefined ? undefined : pipelineOf(read(paths.composition), xrs);
  const stated = theComposite(read(paths.xr).name, xrs, pipeline?.compositeKind);

  const [render, cluster] = [clusterAt(paths.desired), clusterAt(paths.observed)];
  const xr = cluster.compositeClaimedBy(stated) ?? stated;
  const notes = xr === stated ? [] : [`In the cluster, ${stated.name ?? ''} is the claim of the XR ${xr.name ?? ''}.`];
  const renderedAs = render.hasResourcesOf(xr) ? xr : stated;
  const [desired, observed] = [byKey(render, renderedAs, notes), byKey(cluster, xr)];
  const liveXr = cluster.find(xr);
  return {
    xr: withLiveState(xr, liveXr, [...observed.values()].flat()),
    slots: slotsOf(desired, observed),
    renderedXr: render.find(renderedAs),
    input: pipeline?.input,
    environment: (paths.environment ?? []).map(read).flatMap(environmentsIn).reduce(merge, {}),
    fetch: (wanted) => cluster.named(wanted),
    cluster,
    liveXr,
    pipeline,
    isRendered: paths.desired !== undefined,
    notes,
  };
}

/** `preview` cannot leave a key out as `plan` does, so it refuses files that do not make one step. Returns its notes. */
export function checkPreview({ pipeline, slots, isRendered, notes }: Proposal): readonly string[] {
  if (pipeline?.hasStep === false) {
    throw unreadable(pipeline.file, 'no step uses function-aws-converge. Add one, or leave the Composition out');
  }
  for (const { key, desired, observed } of slots) {
    for (const [one, another] of [desired, observed]) {
      if (one && !key)
        throw unreadable(one.file, `a ${one.manifest.kind} has neither a name nor a ${COMPOSITION_KEY} annotation`);
      if (another) throw unreadable(another.file, `${nameOf(another)} is a second resource with the key "${key}"`);
    }
  }
  return isRendered ? notes : [...notes, ...whatIsMissing(pipeline)];
}

/** Without `--desired`, all that is observed seems to be deleted, so the user is told why. */
function whatIsMissing(pipeline: Pipeline | undefined): string[] {
  if (!pipeline)
    return ['Nothing is composed. Pass rendered resources as --desired, or a Composition that uses blueprints.'];
  const earlier = pipeline.earlierSteps.join(', ');
  return earlier ? [`Only this function's step runs, not ${earlier}. Pass what that renders as --desired.`] : [];
}

/** Whether the files are one XR and a Composition that composes it with blueprints alone. */
export function namesOneXr(first: Contents, second: Contents): boolean {
  const xrsIn = ({ documents }: Contents): Manifest[] =>
    new Cluster(documents).objects.filter((one) => one.name && !NOT_A_COMPOSITE.test(one.group));
  const compositions = second.documents.filter(({ object }) => object.kind === 'Composition');
  const startsWithBlueprints = ({ object }: Document): boolean =>
    getIn(object, ['spec', 'pipeline', 0, 'input', 'compose']) !== undefined;
  const isAlone = xrsIn(first).length === 1 && (first === second || xrsIn(second).length === 0);
  return isAlone && compositions.length > 0 && compositions.every(startsWithBlueprints);
}

function theOnly(file: string, what: string, [one, another]: readonly Manifest[]): Manifest {
  if (!one) throw unreadable(file, `there is no ${what} in it`);
  if (another) throw unreadable(file, `it holds more than one ${what}: ${one.name ?? ''} and ${another.name ?? ''}`);
  return one;
}

function theComposite(file: string, objects: readonly Manifest[], kind: string | undefined): Manifest {
  const xrs = objects.filter((one) => one.name && (kind ? one.kind === kind : !NOT_A_COMPOSITE.test(one.group)));
  return theOnly(file, `${kind ?? 'composite resource'} with a metadata.name`, xrs);
}

function pipelineOf({ name: file, documents }: Contents, xrs: readonly Manifest[]): Pipeline {
  const kindOf = (composition: Manifest): string | undefined => composition.text('spec', 'compositeTypeRef', 'kind');
  const all = new Cluster(documents).objects.filter(({ kind }) => kind === 'Composition');
  const matching = all.filter((one) => xrs.some(({ kind }) => kind === kindOf(one)));
  const composition = theOnly(file, 'Composition', matching.length > 0 ? matching : all);

  const steps = asList(composition.get('spec', 'pipeline'));
  const ours = steps.findIndex(isOurStep);
  if (ours !== steps.findLastIndex(isOurStep)) throw unreadable(file, 'more than one step uses function-aws-converge');

  const input = getIn(steps[ours], ['input']) ?? undefined;
  if (input !== undefined && !asObject(input)) throw unreadable(file, `spec.pipeline[${ours}].input must be an object`);
  const earlierSteps = steps.slice(0, ours).map((step) => asText(getIn(step, ['step'])) ?? 'an earlier step');
  return { file, hasStep: ours >= 0, input: asObject(input), compositeKind: kindOf(composition), earlierSteps };
}

function environmentsIn({ name, documents }: Contents): JsonObject[] {
  const configs = documents.filter(({ object }) => object.kind === 'EnvironmentConfig');
  if (configs.length === 0) throw unreadable(name, 'there is no EnvironmentConfig in it');
  return configs.map(({ object }) => asObject(object.data) ?? {});
}

/** The XR in a repository lacks what the cluster adds, which the dump may have. */
function withLiveState(xr: Manifest, liveXr: Manifest | undefined, resources: readonly Member[]): Manifest {
  const [uid] = resources.flatMap(({ owner }) => uidOf(owner) ?? []);
  const metadata = { uid, ...pick(asObject(liveXr?.get('metadata')), ['uid', 'namespace', 'labels']) };
  return xr
    .with(['metadata'], merge(metadata, asObject(xr.get('metadata')) ?? {}))
    .with(['status'], xr.get('status') ?? liveXr?.get('status'));
}

const nameOf = ({ manifest }: Read): string => `${manifest.kind} ${manifest.name ?? '(unnamed)'}`;

/** Picks one XR's composed resources out of files that may hold anything else as well. */
function byKey(cluster: Cluster, xr: Manifest, notes: string[] = []): Map<string, Member[]> {
  const { own, foreign } = cluster.resourcesOf(xr);

  // A file of plain manifests has no keys, and their names will do. In a dump, what has no key is not composed.
  const hasKeys = own.some(hasKey) || foreign.some(hasKey);
  const keyOf = ({ manifest }: Read): string | undefined =>
    !hasKeys && manifest.aws ? (manifest.name ?? '') : manifest.annotation(COMPOSITION_KEY);
  const groups = groupBy(own, keyOf);
  const keyless = groups.get(undefined)?.map(nameOf) ?? [];
  if (keyless.length > 0) notes.push(`Skipped what has no ${COMPOSITION_KEY} annotation: ${listOf(keyless)}.`);
  groups.delete(undefined);
  return groups as Map<string, Member[]>;
}
