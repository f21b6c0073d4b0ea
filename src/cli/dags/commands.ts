import { InvalidArgumentError, type Command } from 'commander';
import { examples, timeout, verb } from '../verb.ts';

const methods = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'];

export function addDagCommands(program: Command): void {
  const command = (usage: string) => program.command(usage).helpGroup('DAGs:');
  const dags = command('dags').description("update a cluster's DAG files");

  dags
    .command('push <name> <dir>')
    .description("make a folder's files the whole content of a ConfigMap or S3 source, then sync")
    .option('--source <name>', 'a source in extraDags (default: the one in dags)')
    .option('--delete', "remove the source's files that the folder lacks, without asking")
    .option('-w, --watch', 'push again whenever a file changes')
    .option('--no-sync', "leave it to the source's own interval")
    .addOption(timeout('5m'))
    .addHelpText(
      'after',
      examples(
        'plenum dags push sandbox ./dags',
        'plenum dags push sandbox ./dags --watch',
        'plenum dags push sandbox ./reports --source finance',
      ),
    )
    .action(verb(async () => (await import('./push.ts')).push));

  dags
    .command('sync <name>')
    .description('read the sources now, and print their revisions')
    .option('--source <name>', 'wait for this source alone: dags, or one in extraDags')
    .addOption(timeout('5m'))
    .addHelpText(
      'after',
      examples('git push && plenum dags sync analytics', 'plenum dags sync analytics --source finance'),
    )
    .action(verb(async () => (await import('./sync.ts')).sync));

  command('api')
    .description("call Airflow's REST API as the admin, and print the answer")
    .argument('<name>', 'the cluster')
    .argument('<method>', methods.join(', '), method)
    .argument('<path>', 'such as /api/v2/dags')
    .argument('[json]', 'the body, or - to read it from stdin')
    .addHelpText(
      'after',
      examples(
        'plenum api demo GET /api/v2/dags',
        `plenum api demo PATCH /api/v2/dags/hello '{"is_paused": true}'`,
      ),
    )
    .action(verb(async () => (await import('../api.ts')).api));

  command('airflow')
    .description("run Airflow's own CLI in the cluster, with its output and exit code")
    .argument('<name>', 'the cluster')
    .argument('<args...>', 'after --, what follows `airflow`')
    .addHelpText(
      'after',
      examples(
        'plenum airflow demo -- dags list -o json',
        'plenum airflow demo -- pools import /dev/stdin < pools.json',
      ),
    )
    .action(verb(async () => (await import('../airflow-cli.ts')).airflowCli));
}

function method(text: string): string {
  if (!methods.includes(text.toUpperCase()))
    throw new InvalidArgumentError(`Give one of ${methods.join(', ')}.`);
  return text.toUpperCase();
}
