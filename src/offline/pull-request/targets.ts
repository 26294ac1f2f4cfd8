// Finds the live XRs and standalone resources that an edited object stands for, and what applying it makes of each.
import type { Changes } from '../../effects/changes.ts';
import { ALLOW_CHANGE, ALLOW_DELETE } from '../../model/annotations.ts';
import type { JsonObject } from '../../model/json.ts';
import { appliedFields, asIfComposed } from '../../model/managed-fields.ts';
import { FOR_PROVIDER, Manifest } from '../../model/manifest.ts';
import { isOrphaned } from '../../model/policies.ts';
import { listOf } from '../../model/prose.ts';
import { isWrapper, statedInside } from '../../model/wrappers.ts';
import { idOf, titleOf, type Cluster } from '../cluster.ts';
import { UsageError } from '../errors.ts';
import type { Plan } from '../plan/changes.ts';
import { NO_XR, type Stack } from '../stack.ts';
import {
  applied,
  compositeFor,
  faultsOf,
  fromClaim,
  lastDeployed,
  parametersOf,
  statedIn,
  withDefaults,
} from './apply.ts';
import { Composites } from './composites.ts';
import { DEFINING, Definitions } from './definitions.ts';
import { changesAmong, type Edit } from './files.ts';

/** An XR as it is, and as it will be. */
export interface XrTarget {
  readonly live?: Manifest;
  /** Undefined if it is deleted. */
  readonly wanted?: Manifest;
  /** Git approves its deletion. */
  readonly isApproved?: boolean;
  /** Where it does not fit its XRD. */
  readonly faults?: readonly string[];
}

/** A managed resource that no XR composes. */
interface Standalone {
  readonly object: Manifest;
  readonly stack: Stack;
  readonly isApproved: boolean;
}

/** An object that cannot be followed to the cluster. */
export interface Unfollowed {
  readonly object: Manifest;
  readonly cause: string;
}

export type Target = XrTarget | Standalone | Unfollowed;

export class Targets {
  constructor(
    private readonly cluster: Cluster,
    private readonly composites: Composites,
    private readonly after: Definitions,
    private readonly note: (text: string) => void,
  ) {}

  /** The targets of the files that the pull request changes. */
  inFiles(edits: readonly Edit[]): Target[] {
    if (!edits.some(({ wanted, was }) => this.#isPlannable(wanted ?? was))) {
      throw new UsageError(
        'the paths hold nothing that can be planned: no Composition, XRD, XR, claim or managed resource',
      );
    }
    const changes = changesAmong(edits, this.cluster, (object) => this.composites.liveOf(object));
    const targets = changes.flatMap((edit) => this.#of(edit));
    for (const { wanted, was } of changes) {
      if (was && !wanted) this.#noteIfUnseen(was);
      if (wanted && this.after.definesGroupOf(wanted) && !this.#isPlannable(wanted))
        this.note(`${titleOf(wanted)} is not planned, since no XRD defines that kind. Check its spelling.`);
    }
    return targets;
  }

  /** The targets of what an XR composes, as its plan leaves them. */
  inPlan(xr: Manifest, { changes, effects }: Plan): Target[] {
    const file = `the render of ${titleOf(xr)}`;
    const approvals = new Map(changes.map(({ key, isApproved }) => [key, isApproved]));
    const deleted = effects.removals.flatMap(({ resource: { key, observed, fate, isHeld } }): Edit[] =>
      observed.aws || (fate === 'kept' && (isHeld || isOrphaned(observed)))
        ? []
        : [{ file, was: observed, isApproved: approvals.get(key) === true }],
    );
    const composed = effects.applications.flatMap((application): Edit[] => {
      const { key, manifest, observed, fate } = application.resource;
      if (manifest.aws || fate !== 'desired') return [];
      const was = manifest.isOfSameType(observed) ? observed : undefined;
      const name = was?.name ?? manifest.name ?? `${xr.name ?? ''}-${key.toLowerCase()}`;
      const wanted = manifest
        .with(['metadata', 'name'], name)
        .with(['metadata', 'namespace'], xr.namespace ?? manifest.namespace);
      return [
        statedInside(wanted)
          ? { file, wanted: withApprovalsInside(wanted, application), was }
          : { file, wanted, wasApplied: (was && appliedFields(was)) ?? {} },
      ];
    });
    return [...deleted, ...composed].flatMap((edit) => this.#of(edit));
  }

  #isPlannable(object: Manifest | undefined): boolean {
    if (!object) return false;
    if (object.aws || DEFINING.includes(object.type) || this.composites.isXr(object)) return true;
    return this.after.claimXrdOf(object) !== undefined || this.composites.statedAs(object).length > 0;
  }

  #noteIfUnseen(removed: Manifest): void {
    if (DEFINING.includes(removed.type) || isWrapper(removed)) return;
    if (this.#isPlannable(removed) && this.composites.liveOf(removed).length === 0)
      this.note(`${titleOf(removed)} is removed, but the dump does not have it.`);
    else if (!removed.aws && removed.get(...FOR_PROVIDER))
      this.note(`${titleOf(removed)} is removed. It belongs to another provider, so check what that deletes.`);
  }

  #of(edit: Edit): Target[] {
    const { wanted, was } = edit;
    const object = wanted ?? was;
    if (!object) return [];
    if (object.aws) return this.#standalone(edit, object);
    if (isWrapper(object)) return this.#inside(edit);

    const live = this.composites.statedAs(object);
    if (live.length > 1)
      return [{ object, cause: `Its file has no namespace, and ${listOf(live.map(titleOf))} all fit.` }];
    if (!wanted) {
      const isApproved = isDeletionAllowed(edit);
      return (live.length > 0 ? live : this.composites.deletedWith(object)).map((xr) => ({ live: xr, isApproved }));
    }
    if (this.composites.isXr(object)) return [this.#appliedXr(edit, wanted, live[0])];
    const xrd = this.after.claimXrdOf(wanted);
    const xr = live[0] ?? (xrd && compositeFor(wanted, xrd));
    return xr ? [{ ...this.#appliedClaim(edit, wanted, xr), live: live[0] }] : [];
  }

  #appliedXr(edit: Edit, stated: Manifest, live: Manifest | undefined): XrTarget {
    const xrd = this.after.xrdOf(stated);
    const namespace = stated.namespace ?? (xrd?.text('spec', 'scope') === 'Namespaced' ? 'default' : undefined);
    const blank = Manifest.of({ kind: stated.kind, metadata: { name: stated.name, namespace } });
    const merged = applied(live ?? blank, statedIn(stated), this.#statedBefore(edit, live));
    const wanted = withDefaults(merged.with(['apiVersion'], stated.apiVersion), xrd);
    return { live, wanted, faults: faultsOf(wanted, xrd) };
  }

  #appliedClaim(edit: Edit, stated: Manifest, xr: Manifest): XrTarget {
    const xrd = this.after.claimXrdOf(stated);
    const [live] = this.cluster.named({ ...stated.typeAndName, namespace: xr.text('spec', 'claimRef', 'namespace') });
    const merged = live ? applied(live, statedIn(stated), this.#statedBefore(edit, live)) : stated;
    const claim = withDefaults(merged.with(['apiVersion'], stated.apiVersion), xrd);
    // Without the XRD, a parameter that the file lacks may be a default.
    const before = live ? fromClaim(live) : xrd ? parametersOf(xr) : edit.was && fromClaim(edit.was);
    return { wanted: applied(xr, fromClaim(claim), before), faults: faultsOf(claim, xrd) };
  }

  /** What the object's author stated last. Applying the new version can remove only those fields. */
  #statedBefore({ was, wasApplied }: Edit, live: Manifest | undefined): JsonObject | undefined {
    const before = wasApplied ?? (was && statedIn(was)) ?? (live && lastDeployed(live));
    if (live && !before)
      this.note(
        'Nothing shows what was last applied to some objects, so a field that the change removes does not show. Give --base.',
      );
    return before;
  }

  #standalone(edit: Edit, object: Manifest): Target[] {
    const { wanted, file } = edit;
    const [found, another] = this.cluster.named(object.typeAndName);
    if (another) return [{ object, cause: 'Its file has no namespace, and the dump has it in several.' }];
    if (!found && !wanted) return [];
    const before = this.#statedBefore(edit, wanted && found);
    const live = found && before ? asIfComposed(found, before) : found;
    const [desired = [], observed = []] = [wanted, live].map((manifest) => (manifest ? [{ file, manifest }] : []));
    const stack = { xr: NO_XR, slots: [{ key: object.name ?? '', desired, observed }] };
    return [{ object: found ?? object, stack, isApproved: isDeletionAllowed(edit) }];
  }

  /** What a provider-kubernetes Object wraps is applied as if it came from a file. */
  #inside({ file, wanted, was, isApproved }: Edit): Target[] {
    const [inner, old] = [statedInside(wanted), statedInside(was)];
    const isSame = inner && old && idOf(inner) === idOf(old);
    // provider-kubernetes leaves behind what an Object no longer names.
    if (inner) return this.#of({ file, wanted: inner, was: isSame ? old : undefined });
    return was && !isOrphaned(was)
      ? this.#of({ file, was: old, isApproved: isApproved ?? isDeletionAllowed({ file, was }) })
      : [];
  }
}

/** The annotation must have been in Git before, since the change removes the file that holds it. */
function isDeletionAllowed({ was, isApproved }: Edit): boolean {
  return isApproved ?? was?.annotation(ALLOW_DELETE) === 'true';
}

/** The step has let these changes through, and what an Object wraps is planned with no step. */
function withApprovalsInside(object: Manifest, { repointings, losses }: Changes): Manifest {
  const entries = [...repointings, ...losses].map(({ field, value }) => `${field}=${value}`);
  const path = [...FOR_PROVIDER, 'manifest', 'metadata', 'annotations', ALLOW_CHANGE];
  return entries.length > 0 ? object.with(path, entries.join(',')) : object;
}
