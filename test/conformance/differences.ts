// Where Plenum's result is better than stock Airflow's. docs/compatibility.md gives the reason for each.
import type { Observation } from './cases/case.ts';
import type { Variant } from './systems/system.ts';

export interface Difference {
  only?: Partial<Variant>;
  /** By case, the fields that Plenum has in place of stock's. */
  cases: Record<string, Observation>;
}

const succeeded = (xcom: unknown) => ({ tries: ['success'], xcom });
const everywhere = { inLog: true, inAuditLog: true };
const allFive = { callbacks: ['run 1', 'run 2', 'run 3', 'run 4', 'run 5'] };
const onlyItsOwnError = (file: string) => ({ importErrors: [file], neighbourParsed: true, restarted: [] });

export const differences: Difference[] = [
  {
    cases: {
      sigterm: {
        state: 'failed',
        tasks: { work: { tries: ['failed'], log: ['waiting'] }, publish: { tries: ['upstream_failed'] } },
        callbacks: ['work failure'],
      },
      pod_operator_evicted: {
        state: 'failed',
        tasks: { work: { tries: ['failed'] }, publish: { tries: ['upstream_failed'] } },
        callbacks: ['work failure'],
      },
      vanished: { callbacks: ['freeze failure'], cause: everywhere },
      out_of_memory: { callbacks: ['grow failure'], cause: everywhere },
      killed_with_supervisor: { cause: everywhere },
      never_starts: { cause: everywhere, podsLeft: 0 },
      segfault: { callbacks: ['crash failure', 'crash retry'], mails: 2, cause: everywhere },
      run_as_user_without_sudo: { remedy: { inLog: true, inAuditLog: false } },

      dag_callbacks: allFive,
      callbacks_and_commits: allFive,
      callbacks_and_restart: allFive,
      callbacks_and_kill: { waitingOnesRan: true },

      big_xcom: {
        state: 'success',
        tasks: {
          push: { tries: ['success'] },
          pull: succeeded([50_000_000, '07d7c2d2ff2345a78a4cb8f17a80869b71ee4efaa7b5051ddf027d0a88ead060']),
        },
      },
      pod_operator: { tasks: { attended: succeeded([1, 2]), deferred: succeeded([1, 2]) } },
      pod_operator_marked_failed: { podsLeft: 0 },
      sidecar: { podsLeft: 0 },
      pod_template_file: {
        state: 'success',
        tasks: { beside_dag: succeeded('big'), in_plugins: succeeded('big') },
      },
      other_scripts: {
        state: 'success',
        tasks: { загрузить_数据: { ...succeeded('run'), log: ['готово'] } },
      },

      dags_folder: {
        state: 'success',
        readWhileParsing: 'select 1',
        tasks: {
          by_file: succeeded('select 1\n'),
          by_home: succeeded('select 1'),
          by_setting: succeeded('select 1\n'),
        },
      },
      include_folder: {
        state: 'success',
        tasks: {
          by_home: succeeded('WORD = "shared"'),
          imported: succeeded(['shared', true]),
          trigger: succeeded('fired'),
        },
      },
      crash_at_import: onlyItsOwnError('crash_at_import.py'),
      greedy_import: onlyItsOwnError('greedy_import.py'),
      asset_name: onlyItsOwnError('asset_name.py'),
      linked_folder: { isParsed: true, tasks: { through_link: succeeded('linked') }, restarted: [] },
    },
  },
  {
    only: { executor: 'kubernetes' },
    cases: {
      connection_test: { state: 'success' },
      sync_deadline: { callbacks: ['missed'], restarted: [] },
    },
  },
];
