import { COMPOSE } from '../compose/compose.ts';
import { GUARD } from '../lifecycle/guard.ts';
import type { Finding, Findings, FindingSource } from '../model/finding.ts';
import { RULES } from '../rules/index.ts';

export const ENGINE = {
  name: 'engine',
  findings: {
    BadAnnotation: {
      severity: 'warning',
      meaning: "An option's annotation is misspelt or has a bad value.",
      message: (annotation: string, fault: string) => `The annotation ${annotation} is ignored: ${fault}`,
    },
    ComposedLater: {
      severity: 'repair',
      meaning: "The resource is left to the function's second run.",
      message: 'A step after the first run of this function composes this resource.',
    },
    UnknownIgnoredCode: {
      severity: 'warning',
      meaning: '`ignore` lists an unknown code.',
      message: (code: string, hint: string) => `input.ignore lists "${code}", which is not a finding's code.${hint}`,
    },
  } satisfies Findings,
};

export const FINDING_SOURCES: readonly FindingSource[] = [...RULES, GUARD, COMPOSE, ENGINE];

/** Every code that a pass can report. */
export const FINDING_CODES: readonly Pick<Finding, 'rule' | 'code' | 'severity'>[] = FINDING_SOURCES.flatMap(
  ({ name, findings }) => Object.entries(findings).map(([code, { severity }]) => ({ rule: name, code, severity })),
);
