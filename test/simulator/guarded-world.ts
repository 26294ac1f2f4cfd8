// An XR whose data is guarded: it goes only when a person allows that, and never through a rename.
import { P } from '../support/resources.ts';
import { holdsData, identityOf, NamedProvider } from './named-provider.ts';
import { allows, deletesInAws } from './stored-object.ts';
import { World } from './world.ts';

const ALLOW_DELETE = `${P}allow-delete`;

export const isAllowedToGo = ({ metadata }) => metadata.annotations[ALLOW_DELETE] === 'true';

/** A subclass says which `identities` in AWS its author wants, whatever the function makes of that. */
export class GuardedWorld extends World {
  aws = new NamedProvider(this.crossplane);

  /** A person allows the deletion of what is no longer composed and has this in its key. */
  allow(part) {
    for (const key in this.crossplane.observed) {
      const isMeant = key.includes(part) && !(key in this.unrelated) && !this.composes(key);
      if (isMeant) this.crossplane.stored(key).annotate('kubectl', ALLOW_DELETE, 'true');
    }
  }

  intends(key) {
    return key in this.unrelated || this.composes(key);
  }

  *harms({ request: { observed }, resources, codes }) {
    for (const [key, before] of Object.entries(observed)) {
      const [identity, after] = [identityOf(before), resources[key]];
      if (!holdsData(before) || before.metadata.deletionTimestamp || !this.aws.resources.has(identity)) continue;
      // What is only observed is its author's to drop, or to point elsewhere.
      if (!allows(before, 'Create') || (after && !allows(after, 'Create'))) continue;
      if (after) {
        const stored = this.crossplane.stored(key);
        // A successor stands for nothing until the provider has looked at it.
        if (stored?.hasFinalizer && identityOf(stored.object) !== identity)
          yield `${key} is abandoned for an empty one`;
      } else if (!isAllowedToGo(before)) {
        yield `${key} goes, and nobody allowed it`;
      } else if (deletesInAws(before) && this.identities.includes(identity) && !codes.includes('ParameterFixed')) {
        yield `${key} goes, and deletes what its successor stands for`;
      }
    }
  }

  *unapplied({ request }) {
    for (const identity of this.identities) if (!this.aws.resources.has(identity)) yield `AWS lacks ${identity}`;
    // An Orphan that has no owner may be a person's.
    if (this.crossplane.hasLostOwners) return;
    for (const [key, object] of Object.entries(request.observed)) {
      if (holdsData(object) && !deletesInAws(object)) yield `${key} stays orphaned`;
    }
  }
}
