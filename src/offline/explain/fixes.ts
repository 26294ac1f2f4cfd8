// No function runs on a resource that no XR composes, so a person has to make the edit that a rule would make.
import { Content } from '../../aws/ecs/content.ts';
import { PREFIX, SOURCE_NAME } from '../../model/annotations.ts';
import type { Finding } from '../../model/finding.ts';
import { editsBetween, keysIn, type FieldEdit } from '../../model/json.ts';
import { Manifest } from '../../model/manifest.ts';
import { orphaned } from '../../model/policies.ts';
import type { Resource } from '../../model/resource.ts';
import { hashedName, newGeneration } from '../../rules/ecs-task-definition/generation.ts';
import { manifestsAround } from '../stack.ts';

export interface Fix {
  readonly object: Manifest;
  /** What to change on the live object. */
  readonly edits: readonly FieldEdit[];
  /** The TaskDefinition that takes this one's place. The edits then orphan this one. */
  readonly successor?: Manifest;
}

/** The edits that came with these findings, less the step's own marks. The rules' other edits are not needed. */
export function fixOf(resource: Resource, remedies: readonly Finding[]): Fix | undefined {
  const { authored, observed: object } = resource;
  if (!authored || !object) return undefined;
  if (remedies.some(({ code }) => code === 'TaskDefinitionReplacing')) return replacementOf(authored, object);
  if (resource.request || resource.isHeld) return undefined;

  const clearing = remedies.filter(({ error }) => error === 'fixed');
  const needed = clearing.length > 0 ? clearing : remedies;
  const edits = resource.log
    .filter(({ finding }) => needed.includes(finding))
    .flatMap(({ finding }) => editsOn(object, manifestsAround(resource, finding)));
  return edits.length > 0 ? { object, edits } : undefined;
}

function editsOn(live: Manifest, { before, after }: Record<'before' | 'after', Manifest>): FieldEdit[] {
  return editsBetween(before.toJSON(), after.toJSON(), live.toJSON())
    .filter(({ path }) => !String(path.at(-1)).startsWith(PREFIX))
    .map((edit) => {
      // A block that is dropped must go whole, since an empty one may be invalid.
      const dropped = edit.path.findIndex((_, i) => i >= 2 && after.get(...edit.path.slice(0, i + 1)) === undefined);
      return dropped < 0 ? edit : { ...edit, path: edit.path.slice(0, dropped + 1) };
    });
}

function replacementOf(authored: Manifest, object: Manifest): Fix | undefined {
  const content = Content.of(authored);
  if (!(content instanceof Content)) return undefined;
  const source = object.annotation(SOURCE_NAME) ?? object.name ?? '';
  const generation = newGeneration(authored, content, source, hashedName(source, content.hash));
  const { apiVersion, kind, name, namespace } = generation;
  const labels = keysIn(generation.labels).length > 0 ? generation.labels : undefined;
  // The other annotations are those of kubectl, the provider and GitOps tools, and are about the old object.
  const metadata = { name, namespace, labels, annotations: { [SOURCE_NAME]: source } };
  const successor = Manifest.of({ apiVersion, kind, metadata, spec: generation.get('spec') });
  return { object, edits: editsOn(object, { before: object, after: orphaned(object) }), successor };
}
