import { count } from '../../model/prose.ts';
import type { Cluster } from '../../offline/cluster.ts';
import { UsageError } from '../../offline/errors.ts';
import { ACTIONS, type Action } from '../../offline/plan/changes.ts';
import { objectionsTo, planChange, planFleet, type Report } from '../../offline/plan/plan.ts';
import { namesOneXr, proposalOf } from '../../offline/proposal.ts';
import type { Files } from '../../offline/pull-request/files.ts';
import { PullRequest } from '../../offline/pull-request/index.ts';
import { Exit } from '../exit.ts';
import { Inputs } from '../files/inputs.ts';
import { note, progressLine, type Format } from '../terminal.ts';
import { CrossplaneCli } from './crossplane.ts';
import { formatPlans } from './report.ts';

export interface Options {
  readonly observed: string[];
  readonly base?: string[];
  readonly desired?: string[];
  readonly environment?: string[];
  readonly failOn?: string[];
  readonly crossplaneBinary?: string;
  readonly format: Format | 'markdown';
}

export async function plan(paths: readonly string[], options: Options): Promise<number> {
  const failOn = (options.failOn ?? []).flatMap((list) => list.split(',')).map(actionNamed);
  const report = await reportOn(paths, options);
  for (const text of report.notes) note(text);
  console.log(formatPlans(report, options.format, failOn));
  return report.plans.some((one) => objectionsTo(one, failOn).length > 0) ? Exit.blocked : Exit.fine;
}

function actionNamed(name: string): Action {
  const action = ACTIONS.find((one) => one === name.trim());
  if (!action) throw new UsageError(`--fail-on takes ${ACTIONS.join(', ')}, separated by commas`);
  return action;
}

async function reportOn(paths: readonly string[], options: Options): Promise<Report> {
  const { observed, base, desired, environment } = options;
  const [xr, composition, ...more] = paths;
  const inputs = new Inputs([...observed, ...(desired ?? [])], [...paths, ...(base ?? [])]);
  const isRendered = (desired ?? environment) !== undefined;
  const mayBeOneXr = xr !== undefined && more.length === 0 && !base;
  if (
    mayBeOneXr &&
    (isRendered || (composition !== undefined && namesOneXr(inputs.read(xr), inputs.read(composition))))
  ) {
    return planChange(proposalOf({ ...options, xr, composition }, inputs.read));
  }
  if (isRendered) {
    throw new UsageError(
      'with --desired or --environment, give the XR as the first argument, perhaps its Composition, and no --base',
    );
  }
  if (xr === undefined) {
    if (base) throw new UsageError('with --base, also give the paths of the files as they will be after the merge');
    return planFleet(inputs.cluster(observed));
  }
  const [after, cluster] = [inputs.cluster(paths), inputs.cluster(observed)];
  return planPullRequest({ paths: after, base: base && inputs.base(base) }, cluster, options.crossplaneBinary);
}

async function planPullRequest(files: Files, cluster: Cluster, engine: string | undefined): Promise<Report> {
  const [cli, progress] = [new CrossplaneCli(engine), progressLine()];
  const stop = (signal: NodeJS.Signals): void => {
    cli.close();
    process.kill(process.pid, signal);
  };
  process.once('SIGINT', stop).once('SIGTERM', stop);
  try {
    return await new PullRequest(files, cluster, cli.render, (done, started) => {
      progress(`Planned ${done} of ${count(started, 'XR')}`);
    }).plan();
  } finally {
    progress('');
    process.off('SIGINT', stop).off('SIGTERM', stop);
    cli.close();
  }
}
