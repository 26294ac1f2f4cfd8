import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadAll } from 'js-yaml';
import { expect, test } from 'vitest';
import { FINDINGS_FILE } from '../../scripts/findings-page.ts';
import { RULES } from '../../src/rules/index.ts';
import { pass } from '../support/pass.ts';

const pagesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name));
const PAGES = ['README.md', 'CHANGELOG.md', ...pagesIn('docs'), ...pagesIn('examples')];

const read = (page) => readFileSync(page, 'utf8');
const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.each(RULES)('$name has a test under its name, and a page that lists its options', ({ name, options = {} }) => {
  expect([`test/rules/${name}.test.ts`, `test/rules/${name}`].filter(existsSync)).toHaveLength(1);
  const heading = new RegExp(`^#+ ${name}(:|$)`, 'm');
  const pages = PAGES.filter((page) => page !== FINDINGS_FILE && heading.test(read(page)));
  expect(pages).toHaveLength(1);
  for (const option of Object.keys(options)) expect(read(pages[0])).toMatch(new RegExp(`\`${option}[\`:]`));
});

test('every link leads to a file and a heading that exist', () => {
  const links = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, file, anchor]) => ({
      page,
      target: file ? join(dirname(page), file) : page,
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(PAGES.length);
  expect(
    links.filter(({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor))),
  ).toEqual([]);
});

test('every npm script that a page names exists', () => {
  const named = PAGES.flatMap((page) => [...read(page).matchAll(/npm run ([\w:-]*\w)/g)].map(([, script]) => script));
  expect(Object.keys(JSON.parse(read('package.json')).scripts)).toEqual(expect.arrayContaining([...new Set(named)]));
});

test('every input that a page shows in a step is valid', () => {
  const blocks = PAGES.flatMap((page) =>
    [...read(page).matchAll(/```yaml\n(- step: converge.*?)```/gs)].map(([, yaml]) => yaml),
  );
  const inputs = blocks.flatMap((yaml) => loadAll(yaml)[0][0].input ?? []);
  expect(inputs.length).toBeGreaterThan(1);
  for (const input of inputs) expect(pass({ input })).toMatchObject({ state: 'Converged', codes: [] });
});
