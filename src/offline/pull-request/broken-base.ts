// A file of the base that does not parse must not stop the change that mends it. But the change may also remove an object
// or a field that the file held, so the plan fails for each live object of which that cannot be ruled out.
import type { Requirement } from '../../model/composition.ts';
import type { Manifest } from '../../model/manifest.ts';
import { statedInside } from '../../model/wrappers.ts';
import { claimOf, idOf, type Cluster } from '../cluster.ts';
import { lastDeployed } from './apply.ts';
import type { Composites } from './composites.ts';
import { DEFINING, type Definitions } from './definitions.ts';
import type { Files } from './files.ts';
import type { Unfollowed } from './targets.ts';

/** A template may compute any name. One that is indented further is a Composition's, and names only what that composes. */
const TEMPLATE = /^(?! {6}).*\{[{%]/m;

const WAY_OUT = 'As --base, give the last commit in which that file parses.';

/** Whether a file may hold an object with this kind and name. An empty kind fits any. */
type MayHold = (kind: string, name: string | undefined) => boolean;

export function doubtsAbout(
  { base, paths }: Files,
  cluster: Cluster,
  composites: Composites,
  after: Definitions,
): Unfollowed[] {
  if (!base || base.broken.length === 0) return [];
  const liveIdsIn = ({ objects }: Cluster): Set<string> =>
    new Set(objects.flatMap((one) => composites.liveOf(statedInside(one) ?? one)).map(idOf));
  const [inBase, inPaths] = [liveIdsIn(base.cluster), liveIdsIn(paths)];
  const namespaces = [...base.cluster.objects, ...paths.objects].filter(({ type }) => type === 'Namespace');
  const statedNamespaces = new Set(namespaces.map(({ name }) => name));

  const doubtAbout = (object: Manifest, mayHold: MayHold): string | undefined => {
    const written = writtenAs(object);
    const { kind, name, namespace } = written;
    if (!inBase.has(idOf(object)) && mayHold(kind, name)) {
      if (!inPaths.has(idOf(object))) return 'it. The paths lack it, so the change may delete it';
      // A definition is replaced whole, so its old fields do not matter.
      if (!DEFINING.includes(object.type) && !cluster.named(written).some(lastDeployed))
        return 'it. The dump does not show what was last applied, so the change may remove a field';
    }
    if (namespace && !statedNamespaces.has(namespace) && mayHold('Namespace', namespace))
      return 'its Namespace. The paths lack that, so the change may delete both';
    if (composites.isXr(object) && !after.xrdOf(object) && mayHold('CompositeResourceDefinition', object.kind))
      return 'its XRD. The paths lack that, so the change may delete both';
    return undefined;
  };

  const unowned = cluster.members.filter(({ owner }) => !owner).map(({ manifest }) => manifest);
  const objects = [...composites.outermost, ...unowned.filter(({ aws, type }) => aws ?? DEFINING.includes(type))];
  return base.broken.flatMap(({ file, text }) => {
    const mayHold = searchIn(text);
    return objects.flatMap((object) => {
      const doubt = doubtAbout(object, mayHold);
      return doubt ? { object, cause: `${file} does not parse, and may have held ${doubt}. ${WAY_OUT}` } : [];
    });
  });
}

/** However broken a file is, an object's kind and name are words in it. One with no `kind` at all may not even be text. */
function searchIn(text: string): MayHold {
  const words = new Set(text.match(/[\w.-]+/g));
  if (!words.has('kind') || TEMPLATE.test(text)) return () => true;
  return (kind, name) => [kind, name].every((word) => !word || words.has(word));
}

/** What the object is called in Git. For an XR that has a claim, that is the claim, whose kind the dump may not show. */
function writtenAs(object: Manifest): Requirement {
  const claim = object.aws ? undefined : claimOf(object);
  if (!claim) return object.typeAndName;
  return { apiVersion: object.apiVersion, kind: object.text('spec', 'claimRef', 'kind') ?? '', ...claim };
}
