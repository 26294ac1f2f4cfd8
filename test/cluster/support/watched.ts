import type { JsonObject } from '../../../src/model/json.ts';
import type { Kube, KubeObject } from '../control-plane/kube.ts';
import { typeOf } from '../provider/crds.ts';
import { KINDS } from '../provider/kinds/index.ts';

/** One app's managed resources, and whatever provides for them: the mock or the real provider. */
export abstract class Watched {
  /** Every state of every managed resource, in the order in which the API server reported them. */
  readonly history: KubeObject[] = [];
  /** `writes` has every call that tried to change something, refused or not. */
  abstract readonly aws: { writes: string[] };

  readonly #resources = new Map<string, KubeObject>();
  #stopWatching: (() => void)[] = [];

  constructor(readonly kube: Kube) {}

  get resources(): KubeObject[] {
    return [...this.#resources.values()];
  }

  /** Grows with each write to AWS or to a managed resource. */
  get activity(): number {
    return this.aws.writes.length + this.history.length;
  }

  /** What a managed resource of the app must say to reach its AWS. */
  abstract providerConfigRef(namespaced: boolean, appName: string): JsonObject | undefined;

  /** Resolves once every resource has been reconciled. */
  abstract pass(): Promise<void>;

  /** Follows what has `appName` at the start of its own name or its XR's. Crossplane removes its labels before it deletes. */
  start(namespaced: boolean, appName: string): Promise<void> {
    return this.watch(namespaced, appName);
  }

  /** The app's resources in one of the two API groups. */
  async watch(namespaced: boolean, appName: string): Promise<void> {
    const onEvent = (event: string, resource: KubeObject) => {
      const { metadata } = resource;
      if (![metadata, ...(metadata.ownerReferences ?? [])].some(({ name }) => name.startsWith(appName))) return;
      this.history.push(resource);
      if (event === 'DELETED') this.#resources.delete(resource.metadata.uid!);
      else this.#resources.set(resource.metadata.uid!, resource);
    };
    const selector = namespaced ? { fieldSelector: `metadata.namespace=${appName}` } : {};
    const watches = KINDS.map(({ name }) => this.kube.watch(typeOf(name, namespaced), selector, onEvent));
    this.#stopWatching.push(...(await Promise.all(watches)));
  }

  async stop(): Promise<void> {
    for (const stop of this.#stopWatching) stop();
  }
}
