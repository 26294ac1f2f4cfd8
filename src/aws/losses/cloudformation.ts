// CloudFormation deletes a resource whose logical ID leaves the template. Whether any other edit replaces a resource
// depends on parameters and on each type's handlers, which only a change set can tell.
import { load } from 'js-yaml';
import { asObject, asText, getIn, type Json, type JsonObject } from '../../model/json.ts';
import { STATEFUL_TYPES } from '../kinds.ts';

/** The short form of a function, such as `!Ref`. Its argument alone has the same structure. */
const FUNCTION_TAG = /(?<=[\s[{,])![A-Z]\w*/g;

/** Undefined unless the template can be read, and spells out every logical ID. JSON is YAML too. */
function resourcesIn(template: Json): JsonObject | undefined {
  try {
    const parsed = load((asText(template) ?? '').replace(FUNCTION_TAG, ''), { json: true }) as Json;
    const resources = asObject(getIn(parsed, ['Resources']));
    return Object.keys(resources ?? {}).some((id) => id.startsWith('Fn::')) ? undefined : resources;
  } catch {
    return undefined;
  }
}

/** One with a condition may never have been created, and a cluster's instance has no data of its own. */
function isDeletedWithData(resource: Json | undefined): boolean {
  const { Type: type, DeletionPolicy: policy = 'Delete', Condition: condition } = asObject(resource) ?? {};
  const isMember = getIn(resource, ['Properties', 'DBClusterIdentifier']) !== undefined;
  const isData = STATEFUL_TYPES.some((one) => one === type && !(isMember && one.endsWith('::DBInstance')));
  return isData && (policy === 'Delete' || policy === 'Snapshot') && condition === undefined;
}

/** The logical IDs of the data that a stack would delete on going from one template to the other. */
export function droppedData(before: Json, after: Json): string[] {
  const [olds = {}, staying] = [resourcesIn(before), resourcesIn(after)];
  return staying ? Object.keys(olds).filter((id) => !Object.hasOwn(staying, id) && isDeletedWithData(olds[id])) : [];
}
