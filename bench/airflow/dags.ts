import { wholeRuns, type Measure, type Shapes } from './measures.ts';

/** A divisor of 60 that leaves time for a run to end and the DAG to be paused. */
export const cronPeriodSeconds = 12;
export const assetName = 'bench';

/** DAGs of one task, beside those that are named after their measure. */
export const oneTask = { plain: 'one-task', pandas: 'one-pandas-task' };

/** The same files for every system, with Airflow's defaults for all that bears on speed. */
export function workloads(shapes: Shapes, wanted: readonly Measure[]): Record<string, string> {
  const shaped = (id: keyof Shapes): string => dag(id, shapes[id].tasks, shapes[id].inARow);
  // The fan-out also warms standing workers up.
  const runs = wholeRuns.filter((id) => id === 'fan-out' || (id !== 'pandas' && wanted.includes(id)));
  const plain = [
    dag(oneTask.plain, 1, false),
    dag(
      'cron-trigger',
      1,
      false,
      `schedule="* * * * * */${cronPeriodSeconds}", is_paused_upon_creation=True`,
    ),
    dag('asset-trigger', 1, false, `schedule=[Asset("${assetName}")], ${unpaused}`),
    ...runs.map(shaped),
  ];
  const withPandas = [dag(oneTask.pandas, 1, false), shaped('pandas')];
  return {
    'workloads.py': file('', 'return time.time()', plain),
    ...(wanted.includes('pandas') && {
      'with_pandas.py': file(importPandas, 'return pandas and time.time()', withPandas),
    }),
    ...changing('first'),
  };
}

const unpaused = 'is_paused_upon_creation=False';

const importPandas = `
# Each task imports it as it parses this file. The DAG processor is spared, or it would load every other measure.
if running:
    import pandas
`;

function file(imports: string, body: string, dags: string[]): string {
  return `import time

from airflow.sdk import DAG, Asset, chain, get_parsing_context, task

# A task builds only its own DAG, as if each had a file.
running = get_parsing_context().dag_id
${imports}

@task
def clock():
    ${body}


def clocks(count):
    return [clock.override(task_id=f"clock_{number}")() for number in range(count)]

${dags.join('')}`;
}

function dag(id: string, tasks: number, inARow: boolean, options = unpaused): string {
  return `
if running in (None, "${id}"):
    with DAG("${id}", ${options}):
        ${inARow ? `chain(*clocks(${tasks}))` : `clocks(${tasks})`}
`;
}

/** Its one task needs no pod, so that a sample doesn't load the next. */
export function changing(dagId: string): Record<string, string> {
  return {
    'changing.py': `from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("${dagId}", is_paused_upon_creation=False):
    EmptyOperator(task_id="nothing")
`,
  };
}
