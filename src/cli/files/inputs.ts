// Reads the paths that `plan`, `preview` and `explain` are given.
import { cached } from '../../model/collections.ts';
import { asObject, asText, getIn } from '../../model/json.ts';
import { Cluster, type Document } from '../../offline/cluster.ts';
import { SyntaxFault, unreadable } from '../../offline/errors.ts';
import { proposalOf, type Contents, type Paths, type Proposal } from '../../offline/proposal.ts';
import type { Base, BrokenFile } from '../../offline/pull-request/files.ts';
import { displayName, readDocuments, readSources } from './documents.ts';
import { objectsIn, parseDocuments, parseRoots, type Source } from './parse.ts';

const HOW_TO_SAY_NOTHING = 'if there is nothing to list, give `{apiVersion: v1, kind: List, items: []}`';

/** Reads each path once, since one file, or stdin, may be given for several arguments. */
export class Inputs {
  readonly #contents = new Map<string, Contents>();

  /** `exports` were written by kubectl or `crossplane render`, and `others` by people. A folder is read without those that lie under it. */
  constructor(
    private readonly exports: readonly string[],
    private readonly others: readonly string[] = [],
  ) {}

  readonly read = (path: string): Contents =>
    cached(this.#contents, path, () => ({
      name: displayName(path),
      documents: this.exports.includes(path) ? readExport(path) : [...readDocuments(path, this.#besides(path))],
    }));

  /** A file of the base that does not parse is set aside, since the change may be what mends it. */
  base(paths: readonly string[]): Base {
    const broken: BrokenFile[] = [];
    const documentsIn = (source: Source): Document[] => {
      try {
        return [...parseDocuments(source)];
      } catch (error) {
        if (!(error instanceof SyntaxFault)) throw error;
        broken.push({ ...source, fault: error.message });
        return [];
      }
    };
    const documents = [...new Set(paths)].flatMap(
      (path) => this.#contents.get(path)?.documents ?? [...readSources(path, this.#besides(path))].flatMap(documentsIn),
    );
    return { cluster: new Cluster(documents), broken };
  }

  #besides(path: string): string[] {
    return [...this.exports, ...this.others].filter((one) => one !== path);
  }

  cluster(paths: readonly string[]): Cluster {
    return new Cluster([...new Set(paths)].flatMap((path) => this.read(path).documents));
  }
}

export function readCluster(paths: readonly string[]): Cluster {
  return new Inputs(paths).cluster(paths);
}

export function readProposal(paths: Paths): Proposal {
  return proposalOf(paths, new Inputs([paths.desired ?? [], paths.observed ?? []].flat()).read);
}

/**
 * Reads the output of kubectl or `crossplane render`. kubectl prints a List even if it finds nothing, and a render always
 * has the XR. A file with neither was left by a command that failed, and must not pass for a cluster with nothing in it.
 */
function readExport(path: string): Document[] {
  const documents: Document[] = [];
  for (const source of readSources(path)) {
    let isEmpty = true;
    let hasKind = false;
    for (const root of parseRoots(source)) {
      const objects = objectsIn(root);
      isEmpty &&= root === null;
      hasKind ||= [root, ...objects].some((one) => asText(getIn(one, ['kind'])));
      for (const object of objects) documents.push(withoutStatusOwners({ file: source.file, object }));
    }
    if (isEmpty) throw unreadable(source.file, `empty, as a failed export leaves it; ${HOW_TO_SAY_NOTHING}`);
    // What `kubectl describe` prints is often valid YAML.
    if (!hasKind)
      throw unreadable(
        source.file,
        `no Kubernetes object; use \`kubectl get managed -o yaml\`, or ${HOW_TO_SAY_NOTHING}`,
      );
  }
  return documents;
}

/** The `managedFields` of the status are a large part of a dump, and no command reads them. Dropping them early saves memory. */
function withoutStatusOwners(document: Document): Document {
  const metadata = asObject(document.object.metadata);
  if (Array.isArray(metadata?.managedFields)) {
    metadata.managedFields = metadata.managedFields.filter((entry) => asObject(entry)?.subresource !== 'status');
  }
  return document;
}
