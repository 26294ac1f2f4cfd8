// The real programs that the suites run, each pinned. `await locate(TOOLS.etcd)` gives a path.
import { condaProgram, goFiles, goProgram } from './install.ts';

export { fromVariable, locate } from './install.ts';

const CROSSPLANE = 'github.com/crossplane/crossplane';
/** Crossplane 2.4 needs Go 1.26.10, and the functions 1.26.11. An older Go downloads this one as a module. */
const GO_TOOLCHAIN = 'go1.27.3';
const CORE = { module: `${CROSSPLANE}/v2`, version: 'v2.4.3', toolchain: GO_TOOLCHAIN };
const KUBERNETES_VERSION = '1.34.3';
/** The one inside provider-upjet-aws v2.6. */
const TERRAFORM_VERSION = '6.34.0';

function peerFunction(variable: string, name: string, version: string) {
  return goProgram(variable, name, {
    module: `github.com/crossplane-contrib/${name}`,
    version,
    main: '.',
    requires: ['github.com/crossplane/crossplane-runtime/v2@v2.4.3'],
    toolchain: GO_TOOLCHAIN,
  });
}

export const TOOLS = {
  cli: goProgram('CROSSPLANE_CLI', 'crossplane-cli', {
    module: 'github.com/crossplane/cli/v2',
    version: 'v2.5.0',
    main: 'cmd/crossplane',
  }),
  oldCli: goProgram('CROSSPLANE_1_20', 'crank', { module: CROSSPLANE, version: 'v1.20.11', main: 'cmd/crank' }),
  core: goProgram('CROSSPLANE_CORE', 'crossplane-core', {
    ...CORE,
    main: 'cmd/crossplane',
    // Its go.mod replaces this one with a folder of its own repository.
    requires: [`${CROSSPLANE}/apis/v2@${CORE.version}`],
  }),
  patchAndTransform: peerFunction('FUNCTION_PATCH_AND_TRANSFORM', 'function-patch-and-transform', 'v0.11.3'),
  goTemplating: peerFunction('FUNCTION_GO_TEMPLATING', 'function-go-templating', 'v0.13.3'),
  coreCrds: goFiles('CROSSPLANE_CRDS', 'crossplane-crds', CORE, 'cluster/crds'),
  etcd: condaProgram('ETCD', 'etcd', 'etcd', '3.4.16'),
  apiServer: condaProgram('KUBE_APISERVER', 'kube-apiserver', 'kubernetes-server', KUBERNETES_VERSION),
  controllerManager: condaProgram(
    'KUBE_CONTROLLER_MANAGER',
    'kube-controller-manager',
    'kubernetes-server',
    KUBERNETES_VERSION,
  ),
  crane: condaProgram('CRANE', 'crane', 'crane', '0.21.6'),
  terraformProvider: {
    ...condaProgram('TERRAFORM_PROVIDER_AWS', '', 'terraform-provider-aws', TERRAFORM_VERSION),
    path: `env/plugins/registry.terraform.io/hashicorp/aws/${TERRAFORM_VERSION}/linux_amd64/terraform-provider-aws_v${TERRAFORM_VERSION}`,
  },
  // moto's own script names the folder that it was installed in, which is renamed afterwards.
  motoPython: condaProgram('MOTO_PYTHON', 'python', 'moto', '5.1.22'),
  node24: condaProgram('NODE_24', 'node', 'nodejs', '24.16.0'),
  bubblewrap: condaProgram('BWRAP', 'bwrap', 'bubblewrap', '0.11.1'),
  actionlint: condaProgram('ACTIONLINT', 'actionlint', 'actionlint', '1.7.12'),
};
