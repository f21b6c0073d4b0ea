import { InvalidArgumentError, type Command } from 'commander';
import { isRecord } from '../../kube/json.ts';
import { examples, seconds, timeout, verb } from '../verb.ts';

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

  command('run <name> <dag>')
    .description('trigger a DAG, and unpause it if it has no schedule')
    .option('--unpause', 'unpause it even if that starts its schedule')
    .option('--wait', 'show its tasks until it ends; exit 0 only on success')
    .option('--conf <json>', "the run's configuration", jsonObject)
    .option('--run-id <id>', "the run's id (default: Airflow's choice)")
    .option(
      '--timeout <duration>',
      'the longest wait in all (default: 2m for the DAG, none for its run)',
      seconds,
    )
    .addHelpText(
      'after',
      examples(
        'plenum run demo hello --wait',
        `plenum run demo hello --conf '{"day": "2026-01-31"}' --run-id january`,
      ),
    )
    .action(verb(async () => (await import('../run.ts')).run));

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
}

function method(text: string): string {
  if (!methods.includes(text.toUpperCase()))
    throw new InvalidArgumentError(`Give one of ${methods.join(', ')}.`);
  return text.toUpperCase();
}

function jsonObject(text: string): object {
  try {
    const value: unknown = JSON.parse(text);
    if (isRecord(value)) return value;
  } catch {
    // Refused below, like any other wrong shape.
  }
  throw new InvalidArgumentError(`Give a JSON object, quoted for the shell: '{"key": "value"}'.`);
}
