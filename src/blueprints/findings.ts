// What a blueprint can report about one of its parts.
import { ERRORS } from '../aws/errors.ts';
import type { Findings, Statement } from '../model/finding.ts';

export const PART_FINDINGS = {
  ServiceDeploying: {
    severity: 'progressing',
    meaning: "A Service's tasks are not steady yet.",
    message:
      'ECS is deploying the Service. If this lasts or repeats, the deployment is failing or being rolled back, and ' +
      "the Service's events in ECS say why.",
  },
  DeploymentFailed: {
    severity: 'blocked',
    meaning: 'A deployment failed, timed out or was rolled back.',
    message: (logGroup: string) =>
      'The last deployment failed or was rolled back, and the provider tries it again. Look for the cause in the ' +
      `Service's events and in the log group ${logGroup}. This clears when a deployment succeeds.`,
    explains: [ERRORS.deploymentFailed],
  },
  ServiceNotAdmitted: {
    severity: 'warning',
    meaning: "A used entry's security group does not admit the service.",
    message: (used: string, port: number) =>
      `The security group of "${used}" does not admit this service. Give the service a vpcId, name its ` +
      `securityGroupIds in the entry's defaults, or allow port ${port} from its groups yourself.`,
  },
  LoadBalancerNotAdmitted: {
    severity: 'warning',
    meaning: "A service's security group does not admit its load balancer.",
    message: (entry: string) =>
      "The service's security group does not admit the load balancer, so health checks fail. " +
      `Set ingress.securityGroupId in the defaults of the entry "${entry}".`,
  },
  SecretNotGranted: {
    severity: 'warning',
    meaning: "The composed execution role cannot read a container's secret.",
    message:
      'A container names a secret or an environment file that the composed execution role may not read, so its ' +
      'tasks cannot start until the platform attaches a policy to that role.',
  },
  TokenNotOrphaned: {
    severity: 'warning',
    meaning: 'An orphaned cache would outlive its generated token.',
    message: (secret: string) =>
      `The cache would stay in AWS, but its generated token, in the Secret ${secret}, is deleted with this resource. ` +
      'Copy that Secret, and name the copy in tokenSecretRef.',
  },
  AccessNotGranted: {
    severity: 'warning',
    meaning: "Your own task role or policy may lack the entry's grants.",
    message: (cause: 'taskRoleArn' | 'override') =>
      cause === 'taskRoleArn'
        ? 'The role in taskRoleArn is not composed, so it gets nothing from uses or taskPolicyStatements. ' +
          'Remove taskRoleArn, or grant that role the same yourself.'
        : 'The override of this policy replaces what uses and taskPolicyStatements grant. ' +
          "Move its statements to taskPolicyStatements in the entry's defaults.",
  },
} satisfies Findings;

export type Report = Statement<typeof PART_FINDINGS>;
