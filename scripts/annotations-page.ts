// docs/annotations.md, from the marks that the step declares.
import { format, resolveConfig } from 'prettier';
import { MARKS, PREFIX } from '../src/model/annotations.ts';

export const ANNOTATIONS_FILE = 'docs/annotations.md';

export async function annotationsPage(): Promise<string> {
  const rows = MARKS.map(({ name, on, meaning }) => `| \`${name.slice(PREFIX.length)}\` | ${on} | ${meaning} |`);
  const page = `# What the step stores

<!-- Written by \`npm run generate:annotations\`. -->

The server stores nothing. The step keeps its state in your cluster: the conditions [\`Converged\`](input.md#the-condition) and [\`HoldsAwsData\`](guard.md#delete-an-xr-or-a-claim) on the XR and its claim, and these annotations and labels on composed resources. Each begins with \`${PREFIX}\`. An empty annotation is being removed. Change one only when a finding or this manual tells you to.

| Name | On | Meaning |
| --- | --- | --- |
${rows.join('\n')}

Some rules also set \`crossplane.io/external-name\`.
`;
  return format(page, { ...(await resolveConfig(ANNOTATIONS_FILE)), filepath: ANNOTATIONS_FILE });
}
