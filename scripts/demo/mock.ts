// A mock of Crossplane, the provider and AWS, with just enough in it to follow an ECS rollout and a move.
import type { Composition } from '../../src/model/composition.ts';
import { asText, type JsonObject } from '../../src/model/json.ts';
import type { Manifest } from '../../src/model/manifest.ts';
import { isObserved, type Resource } from '../../src/model/resource.ts';

export class Mock {
  constructor(private revisions = 0) {}

  /** What would be observed on the next pass, had everything that this one emitted been applied. */
  apply({ resources }: Composition): Record<string, JsonObject> {
    const emitted = resources.filter(({ isEmitted }) => isEmitted);
    // Two keys with one name are one object, which ends under the key that is applied last. Here that is the new one.
    const objects = new Map<string, [string, JsonObject]>();
    for (const resource of [...emitted.filter(isObserved), ...emitted.filter((one) => !isObserved(one))]) {
      const object = this.#reconcile(resource);
      const id = `${object.type}/${object.name ?? ''}`;
      const status = objects.get(id)?.[1].status ?? object.get('status');
      objects.set(id, [resource.key, object.with(['status'], status).toJSON()]);
    }
    return Object.fromEntries(objects.values());
  }

  #reconcile({ key, manifest, observed }: Resource): Manifest {
    const created = (): JsonObject => ({
      atProvider: this.#create(manifest),
      conditions: [{ type: 'Ready', status: 'True' }],
    });
    return manifest
      .with(['metadata', 'name'], observed?.name ?? manifest.name ?? `demo-${key}`)
      .with(['status'], observed?.get('status') ?? created())
      .with(['status', 'atProvider', 'taskDefinition'], manifest.forProvider('taskDefinition'));
  }

  #create(manifest: Manifest): JsonObject {
    const arn = (resource: string): string =>
      `arn:aws:${manifest.aws?.service ?? ''}:eu-west-1:111122223333:${resource}`;
    if (manifest.kind === 'Configuration') return { arn: arn('configuration/demo/1'), latestRevision: 1 };
    if (manifest.kind !== 'TaskDefinition') return {};
    return { arn: arn(`task-definition/${asText(manifest.forProvider('family')) ?? ''}:${++this.revisions}`) };
  }
}
