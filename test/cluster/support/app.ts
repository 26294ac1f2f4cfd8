import { inject } from 'vitest';
import { asObject, getIn, type JsonObject, merge } from '../../../src/model/json.ts';
import { until } from '../../tools/processes.ts';
import { namespace } from '../control-plane/crossplane.ts';
import { conditionOf, Kube, type KubeObject, type Type } from '../control-plane/kube.ts';
import { typeOf } from '../provider/crds.ts';
import type { Provider } from '../provider/provider.ts';
import { AUTO_READY } from './steps.ts';
import type { Watched } from './watched.ts';

/** A legacy claim with its cluster-scoped XR, or a namespaced XR. */
export type Form = 'claim' | 'namespaced';

/** `front` is what the app's owner creates: the claim, or the XR itself. */
export type Types = Record<'front' | 'xr', Type>;

const LEGACY = { apiVersion: 'legacy.example.org/v1', kind: 'App' };
const NAMESPACED = { apiVersion: 'example.org/v1', kind: 'App' };
export const CLUSTER_SCOPED = { apiVersion: 'example.org/v1', kind: 'Platform' };

export const keyOf = ({ metadata }: KubeObject) => metadata.annotations?.['crossplane.io/composition-resource-name'];

/** One app in a namespace of its own, with its own Composition, provider and AWS. */
export class App<P extends Watched = Provider> {
  /** Of the app, its namespace and its Composition. */
  readonly name = `shop-${crypto.randomUUID().slice(0, 6)}`;
  readonly kube = new Kube(inject('controlPlane'));
  readonly provider: P;
  readonly aws: P['aws'];
  readonly isNamespaced: boolean;
  /** Every state of the XR, oldest first. */
  readonly xrHistory: KubeObject[] = [];
  types: Types;
  front?: KubeObject;
  /** Unless a scenario sets this, it fails if the guard ever refuses a request of Crossplane's own. */
  mayBeRefused = false;
  #nudges = 0;
  #stopWatching: (() => void)[] = [];

  constructor(form: Form, Provider: new (kube: Kube) => P) {
    this.provider = new Provider(this.kube);
    this.aws = this.provider.aws;
    this.isNamespaced = form === 'namespaced';
    this.types = this.isNamespaced
      ? { front: NAMESPACED, xr: NAMESPACED }
      : { front: LEGACY, xr: { ...LEGACY, kind: 'XApp' } };
  }

  get identity(): KubeObject {
    const namespace = this.types.front === CLUSTER_SCOPED ? undefined : this.name;
    return { ...this.types.front, metadata: { name: this.name, namespace } };
  }

  get xr(): KubeObject | undefined {
    return this.xrHistory.at(-1);
  }

  /** The live managed resource under a composition key. */
  resource(key: string): KubeObject | undefined {
    return this.provider.resources.find((resource) => keyOf(resource) === key && !resource.metadata.deletionTimestamp);
  }

  forProvider(key: string): JsonObject {
    return asObject(this.resource(key)?.spec?.forProvider) ?? {};
  }

  /** The keys of the managed resources that Crossplane has ever deleted. */
  get deleted(): (string | undefined)[] {
    return [...new Set(this.provider.history.filter(({ metadata }) => metadata.deletionTimestamp).map(keyOf))];
  }

  /** A managed resource of this app's API group, as an author writes it. */
  managed(kindName: string, forProvider: JsonObject, rest: JsonObject = {}): JsonObject {
    const providerConfigRef = this.provider.providerConfigRef(this.isNamespaced, this.name);
    const spec = {
      forProvider: { region: 'eu-west-1', ...forProvider },
      ...(providerConfigRef && { providerConfigRef }),
    };
    return merge({ ...typeOf(kindName, this.isNamespaced), spec }, rest);
  }

  /** Sets the Composition's steps, with auto-ready after them. */
  compose(...steps: JsonObject[]): Promise<void> {
    return this.setComposition({ pipeline: [...steps, AUTO_READY] });
  }

  /** Gives a nested XR a Composition of these steps, and returns that XR as the app's author writes it. */
  async nest(...steps: JsonObject[]): Promise<KubeObject> {
    const type = { apiVersion: this.types.xr.apiVersion, kind: this.isNamespaced ? 'Store' : 'XStore' };
    const name = `${this.name}-store`;
    await this.#applyComposition(name, { compositeTypeRef: type, pipeline: [...steps, AUTO_READY] });
    const metadata = { name, ...(this.isNamespaced && { namespace: this.name }) };
    return { ...type, metadata, spec: this.#choiceOf(name) };
  }

  #applyComposition(name: string, spec: JsonObject): Promise<KubeObject> {
    const type = { apiVersion: 'apiextensions.crossplane.io/v1', kind: 'Composition' };
    return this.kube.apply({ ...type, metadata: { name }, spec: { mode: 'Pipeline', ...spec } });
  }

  #choiceOf(composition: string): JsonObject {
    const choice = { compositionRef: { name: composition } };
    return this.isNamespaced ? { crossplane: choice } : choice;
  }

  /** If the app exists, waits until it has been through the new pipeline. */
  async setComposition(spec: JsonObject): Promise<void> {
    const revision = () => getIn(this.xr?.spec?.crossplane ?? this.xr?.spec, ['compositionRevisionRef', 'name']);
    const before = revision();
    await this.#applyComposition(this.name, { compositeTypeRef: this.types.xr, ...spec });
    if (!before || !this.front) return;
    await until('the XR has the new Composition', async () => (await this.reconcile(), revision() !== before));
  }

  async create(spec: JsonObject = {}): Promise<void> {
    const { kube, types, name } = this;
    const labelSelector = `crossplane.io/${this.isNamespaced ? 'composite' : 'claim-name'}=${name}`;
    await this.provider.start(this.isNamespaced, name);
    this.#stopWatching = await Promise.all([
      kube.watch(types.xr, { labelSelector }, (_, xr) => this.xrHistory.push(xr)),
      kube.watch(types.front, { fieldSelector: `metadata.name=${name}` }, (event, front) => {
        this.front = event === 'DELETED' ? undefined : front;
      }),
    ]);

    await kube.apply(namespace(name));
    await kube.apply({ ...this.identity, spec: merge(spec, this.#choiceOf(name)) });
  }

  async edit(spec: JsonObject): Promise<void> {
    await this.kube.patch(this.identity, { spec });
  }

  async annotate(key: string, annotations: JsonObject): Promise<void> {
    await this.kube.patch(this.resource(key)!, { metadata: { annotations } });
  }

  async allowDeletion(resources: KubeObject[]): Promise<void> {
    const annotations = { 'converge.fn.crossplane.io/allow-delete': 'true' };
    for (const resource of resources) await this.kube.patch(resource, { metadata: { annotations } });
  }

  async remove(propagationPolicy?: string): Promise<void> {
    await this.allowDeletion([this.identity]);
    await this.deleteOnceLetGo(propagationPolicy);
  }

  /** To wait for the condition is not enough, since Crossplane may write an older one again from its cache. */
  async deleteOnceLetGo(propagationPolicy = 'Background'): Promise<void> {
    const isRefused = () => this.kube.refusalToDelete(this.identity, { propagationPolicy });
    await until('the guard lets the app go', async () => !(await isRefused()));
    await until('nothing is left of the app', () => !this.front && this.provider.resources.length === 0);
  }

  /** Has Crossplane run the pipeline once more, on the app's newest spec. */
  async reconcile(): Promise<void> {
    const nudge = ++this.#nudges;
    await this.edit({ nudge });
    await until('the XR is reconciled', () => {
      const { xr } = this;
      return xr?.spec?.nudge === nudge && conditionOf(xr, 'Synced')?.observedGeneration === xr.metadata.generation;
    });
  }

  /** Pauses the XR, so that it costs the other scenarios nothing. */
  async end(): Promise<void> {
    await this.provider.stop();
    for (const stop of this.#stopWatching) stop();
    if (this.front)
      await this.kube.patch(this.identity, { metadata: { annotations: { 'crossplane.io/paused': 'true' } } });
  }
}
