import type { Command } from 'commander';
import { examples, verb } from '../verb.ts';

export function addLocalCommands(program: Command): void {
  const local = program
    .command('local')
    .helpGroup('On this machine:')
    .description('run a one-node Kubernetes with Plenum in it (Linux, as root)');

  local
    .command('up')
    .description('start the local cluster, or bring it up to date; safe to repeat')
    .option('--example', 'also create the cluster demo, run a DAG on it, and say how to log in')
    .option('--every-airflow', 'also build the other versions in the catalog, to try one or an upgrade')
    .option('--newest-airflow', 'also build the newest Airflow in the catalog, if it is not the default')
    .option('--online', 'let pods reach the internet')
    .option('--no-online', 'cut pods off again')
    .addHelpText('after', examples('plenum local up --example', 'plenum local up --online'))
    .action(verb(async () => (await import('./up.ts')).up));

  local
    .command('down')
    .description('stop the local cluster, keeping its objects and volumes')
    .option('--purge', 'delete them too')
    .addHelpText('after', examples('plenum local down', 'plenum local down --purge'))
    .action(verb(async () => (await import('./down.ts')).down));

  local
    .command('env')
    .description('print shell exports for the local cluster: KUBECONFIG, and a PATH with kubectl and helm')
    .addHelpText('after', examples('eval "$(plenum local env)"'))
    .action(verb(async () => (await import('./env.ts')).env));
}
