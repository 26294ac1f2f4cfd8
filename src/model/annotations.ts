// The annotations and labels that the step writes or reads. Users' clusters hold these names, so none may change.
export const PREFIX = 'converge.fn.crossplane.io/';

/** A person's approvals for one resource. */
export const ALLOW_DELETE = `${PREFIX}allow-delete`;
export const ALLOW_CHANGE = `${PREFIX}allow-change`;
export const ALLOW_RECREATE = `${PREFIX}allow-recreate`;

/** With "false", this label exempts an object or a namespace from the guard. */
export const GUARD_LABEL = `${PREFIX}guard`;

/** Those that only the step writes. docs/annotations.md is generated from this list. */
export const MARKS: { readonly name: string; readonly on: string; readonly meaning: string }[] = [];

function mark(suffix: string, on: string, meaning: string): string {
  MARKS.push({ name: PREFIX + suffix, on, meaning });
  return PREFIX + suffix;
}

export const BLUEPRINT_ANNOTATION = mark('blueprint', 'A part', 'Its blueprint, known even once its entry is gone.');
export const ENTRY_LABEL = mark('entry', 'A part, as a label', 'Its entry, which its siblings select by.');
export const STAGE_ANNOTATION = mark('stage', 'A part', 'The stage that is in its name.');
export const ENVIRONMENT_ANNOTATION = mark('environment', 'A part', 'The path of its environment.');
export const NEEDS_ANNOTATION = mark('needs', "An entry's main part", 'What its dependencies last reported.');
export const ADOPTING = mark(
  'adopting',
  'A part that names an object in AWS',
  '`observing` until it is safe to take over, or `pending` while its own policies lack Update.',
);
export const TOKEN_VERSION = mark('token-version', "A blueprint's cache", 'Counts the switches of its token.');
export const COMPOSED_LATER = mark('composed-later', 'Any resource', 'A step between two runs composes it.');
export const KEPT = mark(
  'kept',
  'Any resource',
  'It is held, and stays held in Audit. The value is `true`, `rename`, or a count of passes.',
);
export const MOVING_TO = mark('moving-to', 'Any resource', 'The key that it is moving to.');
export const DELETE_VOID = mark('allow-delete-void', 'Any resource', 'Its `allow-delete` was given too early.');
export const CREATED_AT = mark('created-at', 'What holds data', 'When the provider created the object in AWS.');
export const NO_EXPIRY = mark('no-expiry', 'A bucket or repository', 'Its XR was Ready with no lifecycle for it.');
export const GUARDED_LABEL = mark('guarded', 'What holds data, as a label', 'The guard covers it.');
export const OPENED = mark('opened', 'What holds or composes data', 'The guard may let it be deleted.');
export const RECREATING = mark('recreating', 'What holds data', 'The guard may let it be created again.');
export const SETTLING = mark('settling', 'A replaced or moved resource', 'Counts the Ready passes of its gap.');
export const PREDECESSOR = mark('predecessor-of', 'A replaced resource, as a label', 'Finds it while it terminates.');
export const ORPHAN_OF = mark(
  'orphan-of',
  'What the step orphans, as a label',
  "A hash of the XR's name. It finds the resource while it terminates.",
);
export const REPLACED_FOR = mark('replaced-for', 'A replaced resource', 'The hash of the spec that replaces it.');
export const CREATED_FOR = mark('created-for', 'A replacement', 'The hash of the spec that it was created for.');
export const CONTENT_HASH = mark('content-hash', 'A TaskDefinition', 'The hash of its content.');
export const SOURCE_NAME = mark('source-name', 'A TaskDefinition', 'Its name before the hash was added.');
export const GENERATION_OF = mark('generation-of', 'A TaskDefinition', 'The key that its blueprint gave it.');
export const DEPLOY_ORDER = mark('deploy-order', 'A TaskDefinition', 'Higher for one that was deployed later.');
export const BOUND_TO = mark('task-definition', 'A consumer', 'The key of the TaskDefinition that it runs.');
export const MOVED_FROM = mark('moved-from', 'A consumer', 'The revision that it leaves for an older one.');
export const STORAGE_KEPT = mark('storage-kept', 'An Aurora cluster', 'It has existed, so it keeps its storage.');
export const BACKUP_WINDOW = mark('backup-window', 'An Aurora instance', "Its cluster's backup window.");
export const OWN_STRATEGY = mark(
  'auth-strategy',
  'A cache',
  "Its `DELETE` strategy is the step's, and not its author's.",
);
export const TOKEN_STATE = mark('auth-token', 'A cache', '`adding` a token, or `missed` until AWS requires the token.');
export const HELD_REVISION = mark('held-revision', 'An MSK cluster', 'The revision that it was found behind.');
export const STATED_VERSION = mark('stated-engine-version', 'A database', 'The version that AWS upgraded.');
export const SAVED_ID = mark('saved-id', 'Any AWS resource', 'The external name that the step saved.');
export const RESOLVED_FROM = mark('resolved-from', 'Any AWS resource', 'The references that filled its fields.');

export const EXTERNAL_NAME = 'crossplane.io/external-name';
export const PAUSED = 'crossplane.io/paused';
export const COMPOSITION_KEY = 'crossplane.io/composition-resource-name';

/** Crossplane copies these from the XR to every composed resource. */
export const INHERITED_LABELS = [
  'crossplane.io/composite',
  'crossplane.io/claim-name',
  'crossplane.io/claim-namespace',
];

/** The provider's record of a create call. Applying an old copy would make it doubt that the call ended. */
export const EXTERNAL_CREATE_PREFIX = 'crossplane.io/external-create-';

export function optionAnnotation(rule: string, option: string): string {
  return `${PREFIX}${rule}.${option}`;
}

export function isMark(name: string): boolean {
  return MARKS.some((one) => one.name === name);
}
