import { readRecords } from '../../src/aws/facts/records.ts';
import { cached } from '../../src/model/collections.ts';

const services = new Map();

/** A record as it is generated, without its override. */
export function recordOf(id) {
  const [service, kind] = id.split('/');
  return cached(services, service, () => JSON.parse(readRecords(service) ?? '{}'))[kind];
}

export function fieldOf(id, path) {
  const field = recordOf(id)?.fields[path];
  return typeof field === 'string' ? { shape: field } : field;
}
