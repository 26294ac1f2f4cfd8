import { differencesFromAws } from '../../aws/compare.ts';
import { ERRORS } from '../../aws/errors.ts';
import { asText, textsIn, type Json } from '../../model/json.ts';
import { allows } from '../../model/policies.ts';
import { defineBlueprint, output } from '../blueprint.ts';
import type { Report } from '../findings.ts';
import type { Site } from '../site.ts';
import { accessRules, asksForGrants, egressRule, executionRole, suppliedGroup, taskRole, usesOf } from './access.ts';
import { asClient } from './client.ts';
import { trespassesOfRoute, trespassesOfService, trespassesOfTask } from './limits.ts';
import { ARCHITECTURES, checkCluster, clusterName, parameters } from './parameters.ts';
import { service, STRATEGY, task } from './parts.ts';
import { suppliesOf } from './resources.ts';
import { checkTask, checkTimeouts, taskSize, withoutEmptyFields, type Container } from './task.ts';
import { isUnproven, WAIT } from './wait.ts';
import * as traffic from './traffic.ts';
import * as network from '../network.ts';
import * as shared from '../parameters.ts';

const GROUPS = ['networkConfiguration.securityGroups', 'networkConfiguration.securityGroupSelector'] as const;

/** A change to one of these replaces the tasks, as a new revision does. */
const REDEPLOYING = new Set<unknown>(['networkConfiguration', 'loadBalancer', STRATEGY]);

export const ecsService = defineBlueprint({
  name: 'EcsService',
  description: 'A service on Fargate, with its task definition and log group.',
  parts: [
    'service',
    ...['task', 'logs', 'execution-role', 'execution-policy', 'task-role', 'task-policy'],
    ...[network.SECURITY_GROUP, 'egress', 'ingress-rule', 'load-balancer-egress', 'target-group', 'listener-rule'],
    ...['scaling', 'scaling-cpu', 'scaling-memory'],
  ],
  partsOfUse: ['access', 'token', 'token-version'],
  holdsData: false,
  // A token's Secret is only a copy. Deleting its version in AWS can fail for ever.
  retires: { [network.SECURITY_GROUP]: 'delete', token: 'delete', 'token-version': 'orphan' },
  revokes: [
    ...['RolePolicy', 'SecurityGroupIngressRule', 'SecurityGroupEgressRule', 'LBListenerRule', 'LBTargetGroup'],
    // The copy of a cache's token, and the autoscaler with its policies.
    ...['Secret', 'Target', 'Policy'],
  ],
  parameters,
  spellings: {
    cpu: taskSize('vCPU'),
    memory: taskSize('GB'),
    architecture: shared.anyCase(ARCHITECTURES),
    containers: withoutEmptyFields,
  },
  choices: network.NETWORK_CHOICES,
  presets: { ingress: ['host', 'paths'], autoscaling: ['max'] },
  reserved: {
    permissionsBoundaryArn: 'ifSupplied',
    taskPolicyStatements: 'always',
    'ingress.domain': 'always',
    'ingress.securityGroupId': 'always',
    'ingress.egressRule': 'always',
  },
  sets: {
    containers: ['containerDefinitions'],
    architecture: ['runtimePlatform.cpuArchitecture'],
    permissionsBoundaryArn: ['permissionsBoundary'],
    subnetIds: ['networkConfiguration.subnets'],
    subnetIdSelector: ['networkConfiguration.subnetSelector'],
    securityGroupIds: [GROUPS[0]],
    securityGroupIdSelector: [GROUPS[1]],
    assignPublicIp: ['networkConfiguration.assignPublicIp'],
    spot: [STRATEGY],
    executeCommand: ['enableExecuteCommand'],
    minimumHealthyPercent: ['deploymentMinimumHealthyPercent'],
    maximumPercent: ['deploymentMaximumPercent'],
    loadBalancers: ['loadBalancer'],
    healthCheckGracePeriod: ['healthCheckGracePeriodSeconds'],
    logRetentionDays: ['retentionInDays'],
    ingress: ['condition', 'loadBalancer'],
    'ingress.healthCheck': ['healthCheck'],
    'ingress.priority': ['priority'],
    autoscaling: ['targetTrackingScalingPolicyConfiguration.targetValue'],
    'autoscaling.min': ['minCapacity'],
    'autoscaling.max': ['maxCapacity'],
  },
  fixed: [
    { parameter: 'cluster', refuses: (wanted, live) => clusterName(wanted) !== clusterName(live) },
    network.FIXED_VPC,
    { parameter: 'ingress.vpcId', part: 'target-group', field: 'vpcId' },
    {
      parameter: 'ingress.listenerArn',
      part: 'listener-rule',
      field: 'listenerArn',
      wayOut: () => 'remove ingress and then add it with the new listener',
    },
  ],
  status: {
    serviceArn: {
      part: 'service',
      description: "The service's ARN.",
      // Before provider v2 only the ID holds it.
      read: (observed) => observed.atProvider('arn') ?? observed.atProvider('id'),
    },
    taskDefinitionArn: output('task', 'arn', "The ARN of the task definition's current revision."),
    logGroupName: output('logs', 'id', "The log group's name."),
    securityGroupId: network.GROUP_OUTPUT,
    executionRoleArn: output('execution-role', 'arn', 'The ARN of the composed execution role.'),
    taskRoleArn: output('task-role', 'arn', 'The ARN of the composed task role.'),
  },

  check(p, refuse, site) {
    checkCluster(p, refuse);
    checkTask({ cpu: p.cpu, memory: p.memory }, p.containers, refuse);
    checkTimeouts(p.containers ?? [], site, refuse);
    traffic.checkTraffic(p, refuse);
    if (p.maximumPercent === 100 && (p.minimumHealthyPercent ?? 100) === 100) {
      refuse(['maximumPercent'], 'must exceed minimumHealthyPercent, or no task could be replaced.');
    }
  },

  compose(p, site) {
    const logGroup = site.externalName('logs', `/ecs/${site.name}`);
    const [uses, supplies] = [usesOf(site), suppliesOf(site)];
    const [execution, own] = [executionRole(p, uses, site), taskRole(p, uses, supplies, site)];
    const taskNeeds = [execution, own, ...uses, ...supplies].flatMap(({ needs }) => needs);

    const groups = network.securityGroupsOf(p, site, GROUPS);
    const hasOwnGroup = network.SECURITY_GROUP in groups.parts;
    const supplied = suppliedGroup(p.securityGroupIds, site);
    const routes = {
      ...(hasOwnGroup && { egress: egressRule(site) }),
      ...((hasOwnGroup || supplied) && accessRules(uses, supplied, site)),
      ...traffic.ingressParts(p, hasOwnGroup, p.ingress ? trespassesOfRoute(p.ingress, site) : [], site),
    };
    // ECS refuses a target group that no listener uses, and a task that cannot reach its database fails its deployment.
    const routeNeeds = Object.entries(routes).flatMap(([name, { needs = [] }]) => [site.need(name), ...needs]);
    const unreachable = (p.vpcId ?? supplied) ? [] : uses.filter(({ used }) => used.hasOwnGroup);

    return {
      service: {
        ...service(p, site, groups.fields),
        needs: [...taskNeeds, ...groups.needs, ...routeNeeds],
        trespasses: [...trespassesOfTask(site), ...trespassesOfService(p, site)],
        reports: [
          ...failureOf(site, logGroup),
          ...(!p.executionRoleArn && p.containers.some(namesSecrets) ? [['SecretNotGranted'] satisfies Report] : []),
          ...(p.taskRoleArn && asksForGrants(p, site) ? [['AccessNotGranted', 'taskRoleArn'] satisfies Report] : []),
          ...unreachable.map(({ used, port }): Report => ['ServiceNotAdmitted', used.entry, port]),
        ],
      },
      task: {
        ...task(
          { ...p, executionRoleArn: execution.arn, taskRoleArn: own.arn },
          [...uses, ...supplies],
          site,
          logGroup,
        ),
        needs: taskNeeds,
        trespasses: trespassesOfTask(site),
      },
      logs: {
        api: 'cloudwatchlogs/v1beta1',
        kind: 'Group',
        externalName: logGroup,
        forProvider: { retentionInDays: p.logRetentionDays },
      },
      ...Object.fromEntries([execution, own, groups, ...uses].flatMap(({ parts }) => Object.entries(parts))),
      ...routes,
      ...traffic.scalingParts(p.autoscaling, clusterName(p.cluster) ?? '', site),
    };
  },

  asClient,

  // With waitForSteadyState the provider's update lasts as long as the deployment, and the status stays old meanwhile.
  progress(main) {
    const { manifest, observed } = main;
    if (!observed?.isReady) return ['ServiceDeploying'];
    if (manifest.parameter(WAIT) !== true) return undefined;
    const isWaiting = allows(manifest, 'Update') && observed.atProvider(WAIT) === false;
    // The provider calls a new Service Ready before any task runs.
    if (isWaiting && isUnproven(observed)) main.ready = false;
    const revision = (value: Json | undefined): Json | undefined => asText(value)?.split('/').at(-1) ?? value;
    const isBehind = (field: string): boolean => {
      const [wanted, actual] = [manifest.forProvider(field), observed.atProvider(field)].map(revision);
      return wanted !== undefined && actual !== undefined && wanted !== actual;
    };
    const isDeploying =
      isWaiting ||
      ['taskDefinition', 'desiredCount'].some(isBehind) ||
      differencesFromAws(manifest, observed).some(({ path, isCertain }) => isCertain && REDEPLOYING.has(path[0]));
    return isDeploying ? ['ServiceDeploying'] : undefined;
  },
});

function failureOf(site: Site, logGroup: string): Report[] {
  const observed = site.observed('service');
  return observed && ERRORS.deploymentFailed(observed) ? [['DeploymentFailed', logGroup]] : [];
}

function namesSecrets({ secrets, environmentFiles, repositoryCredentials, logConfiguration }: Container): boolean {
  return (
    textsIn([secrets, environmentFiles, repositoryCredentials, logConfiguration?.secretOptions] as Json).length > 0
  );
}
