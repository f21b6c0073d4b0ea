import type { Case } from './case.ts';

/** A file that can't be parsed should get an import error, and a good file of the same commit should still arrive. */
function badFile(name: string, about: string, source: string): Case {
  return {
    name,
    about,
    alone: true,
    async play({ api, commit, until }) {
      const good = `from airflow.sdk import DAG\ngood = DAG("beside_${name}")\n`;
      const bad = `from airflow.sdk import DAG, Asset\n${source}\n`;
      await commit({ files: { [`dags/${name}.py`]: bad, [`dags/${name}_neighbour.py`]: good } });
      const look = async () => ({
        importErrors: (await api('GET', '/importErrors')).import_errors.map(
          (error: { filename: string }) => error.filename,
        ),
        neighbourParsed: await api('GET', `/dags/beside_${name}`).then(Boolean, () => false),
      });
      await until(async () => look().then((seen) => seen.neighbourParsed && seen.importErrors.length > 0));
      const seen = await look();
      await commit({ remove: [`dags/${name}.py`] });
      await until(async () => (await look()).importErrors.length === 0);
      return async () => seen;
    },
  };
}

export const files: Case[] = [
  {
    name: 'dags_folder',
    about: '`core.dags_folder` and `$AIRFLOW_HOME/dags`, in a task and while parsing',
    async play(stage) {
      const run = await stage.trigger();
      await run.end();
      return async () => ({
        ...(await run.observe()),
        readWhileParsing: (await stage.api('GET', '/dags/dags_folder')).description,
      });
    },
  },
  { name: 'include_folder', about: 'Astronomer’s layout: `include` beside `dags`' },
  {
    name: 'big_log',
    about: 'A log of 250 MB, read by two people at once',
    alone: true,
    async play(stage) {
      const run = await stage.trigger();
      await run.end();
      await stage.until(async () => (await stage.livePods('dag_id=big_log')).length === 0);
      const read = () =>
        run.log('talk', 1).then(
          (lines) => lines.includes('MARK end'),
          () => false,
        );
      // A reused pod stays, so nothing else tells that the upload is over.
      if (stage.reuse) await stage.until(read);
      const seen = { readToTheEnd: await Promise.all([read(), read()]) };
      return async () => seen;
    },
  },
  badFile('crash_at_import', 'A file that crashes its parser', 'import witness\nwitness.segfault()'),
  badFile(
    'greedy_import',
    'A file that takes all memory',
    'held = [b"x" * 50_000_000 + bytes([i]) for i in range(80)]',
  ),
  badFile(
    'asset_name',
    'A file whose DAG the database layer refuses',
    'sales = DAG("on_sales", schedule=[Asset("продажи")])',
  ),
  {
    name: 'linked_folder',
    about: 'A link to a sibling folder',
    alone: true,
    async play(stage) {
      const marker = 'from airflow.sdk import DAG\nmarker = DAG("beside_link")\n';
      await stage.commit({ links: { 'dags/common': 'shared' }, files: { 'dags/beside_link.py': marker } });
      const isParsed = Boolean(await stage.until(() => stage.api('GET', '/dags/beside_link')));
      if (isParsed)
        await stage.until(
          async () =>
            (await stage.api('GET', '/dags/linked_folder')).bundle_version ===
            (await stage.api('GET', '/dags/beside_link')).bundle_version,
        );
      const run = isParsed ? await stage.trigger() : undefined;
      await run?.end();
      const seen = { isParsed, ...(run && { tasks: (await run.observe()).tasks }) };
      await stage.commit({ remove: ['dags/common'] });
      return async () => seen;
    },
  },
];
