// All that users' programs may rely on. `npm run record-surface` writes it down; test/compatibility holds later code to it.
import type { Command } from 'commander';
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import manifest from '../package.json' with { type: 'json' };
import { schemaOf, type Schema } from '../src/api/crd.ts';
import { kinds } from '../src/api/kinds.ts';
import { program } from '../src/cli/program.ts';
import { isRecord } from '../src/kube/json.ts';
import { packagePath } from '../src/package-root.ts';
import { openApiDocument } from '../src/server/openapi.ts';

/** By name, each thing on offer, with whatever restricts it. */
export type Surface = Record<string, Record<string, unknown>>;

const read = (path: string): string => readFileSync(packagePath(path), 'utf8');

export function currentSurface(): Surface {
  const names = [
    ...commands(program, 'plenum'),
    ...routes(),
    ...exported(),
    ...chartValues(parse(read('chart/values.yaml')), 'value '),
    ...operatorArguments(),
  ];
  return Object.fromEntries([
    ...kinds.flatMap((kind) => fields(schemaOf(kind), kind.kind)),
    ...names.map((name) => [name, {}]),
  ]) as Surface;
}

function fields(schema: Schema, path: string): [string, object][] {
  const { properties = {}, items, additionalProperties, ...own } = schema;
  const { description: _description, 'x-kubernetes-validations': rules, ...limits } = own;
  const members = Object.entries({ ...properties, '*': items ?? additionalProperties });
  return [
    [path, { ...limits, ...(rules && { rules: rules.map(({ rule }) => rule) }) }],
    ...members.flatMap(([name, member]) =>
      typeof member === 'object' ? fields(member, `${path}.${name}`) : [],
    ),
  ];
}

function commands(command: Command, path: string): string[] {
  const flags = command.options.flatMap(({ short, long }) => [short ?? [], long ?? []].flat());
  return [
    path,
    ...flags.map((flag) => `${path} ${flag}`),
    ...command.commands.flatMap((inner) => commands(inner, `${path} ${inner.name()}`)),
  ];
}

function routes(): string[] {
  type Operations = Record<string, { parameters?: { name: string }[] }>;
  const { paths } = openApiDocument() as { paths: Record<string, Operations> };
  return Object.entries(paths).flatMap(([path, operations]) =>
    Object.entries(operations).flatMap(([method, { parameters = [] }]) => {
      const route = `${method.toUpperCase()} ${path}`;
      return [
        route,
        ...parameters.filter(({ name }) => !path.includes(`{${name}}`)).map(({ name }) => `${route}?${name}`),
      ];
    }),
  );
}

/** From the text, since types are gone when the code runs. */
function exported(): string[] {
  const namesIn = (file: string): string[] =>
    [
      ...read(`src/client/${file}.ts`).matchAll(
        /^export (?:type )?\{([^}]*)\}|^export (?:async )?\w+ (\w+)/gm,
      ),
    ]
      .flatMap(([, list, single]) => single ?? list?.match(/\w+/g) ?? [])
      .map((name) => `export ${file} ${name}`);
  const methods = ['index', 'addon', 'collections'].flatMap((file) =>
    [...read(`src/client/${file}.ts`).matchAll(/^ {2}(?:readonly |async |override )*\*?(\w+)[(:<]/gm)].map(
      ([, name]) => `member ${file} ${name}`,
    ),
  );
  return [
    ...Object.keys(manifest.exports).map((path) => `entry ${path}`),
    ...namesIn('index'),
    ...namesIn('addon'),
    ...methods,
  ];
}

function chartValues(values: unknown, prefix: string): string[] {
  if (!isRecord(values)) return [];
  return Object.entries(values).flatMap(([key, value]) => [
    prefix + key,
    ...chartValues(value, `${prefix}${key}.`),
  ]);
}

function operatorArguments(): string[] {
  const signature = /def __init__\((.*?)\) ->/s.exec(read('python/plenum_airflow/operators.py'))?.[1] ?? '';
  return [...signature.matchAll(/^ +(\w+):/gm)].map(([, name]) => `TaskOperator ${name}`);
}
