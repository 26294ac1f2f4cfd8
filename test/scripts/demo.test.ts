import { expect, onTestFinished, test, vi } from 'vitest';

test('the demo converges both rollouts, holds a renamed key, moves it by the printed line, and ends', async () => {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  const notes = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => [log, notes].forEach((spy) => spy.mockRestore()));
  await import('../../scripts/demo/main.ts');
  const text = log.mock.calls.join('\n');
  expect(text.match(/Converged +revision 2/g)).toHaveLength(2);
  expect(text).toMatch(/Blocked +demo-db under db +db$/m);
  expect(text).toContain("The step's input gets `moved: [{from: db, to: postgres}]`");
  expect(text).toMatch(/Progressing +demo-db under db +db, postgres$/m);
  expect(text).toMatch(/Converged +demo-db under postgres +postgres$/m);
  expect(text).toContain('To try it on your own files');
});
