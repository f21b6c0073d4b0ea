import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Airflow } from './airflow.ts';

/** A DAG whose task `report` returns its pod's name, and the value of a Python expression. */
export const reportingDag = (id: string, expression = `"${id}"`) => `
import socket
from pathlib import Path
from airflow.sdk import dag, task

HERE = Path(__file__).parent
# Evaluated here, so that the DAG processor must be able to as well.
VALUE = ${expression}

@task
def report():
    return {"value": VALUE, "pod": socket.gethostname()}

dag(dag_id="${id}", description=VALUE, is_paused_upon_creation=False)(lambda: report())()
`;

/** Makes that DAG the only file of a source, with `plenum dags push`. */
export async function pushReportingDag(cluster: Airflow, source: string, id: string) {
  const folder = await mkdtemp(join(tmpdir(), 'plenum-dags-'));
  await writeFile(join(folder, `${id}.py`), reportingDag(id));
  await cluster.plenum('dags', 'push', cluster.name, folder, '--source', source, '--delete');
  await rm(folder, { recursive: true });
}
