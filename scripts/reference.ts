import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { createProgram } from '../src/cli/program';
import { ERROR_CODES } from '../src/platform/errors';
import { CONFIG_KEYS, configSchema } from '../src/tower/config/schema';
import { BLOCKERS } from '../src/tower/gates/table';
import { loadOperation, OPERATION_NAMES } from '../src/tower/registry';
import { describeTool } from '../src/tower/tools';
import { code, listOf, table } from './reference/markdown';
import { resultTable, shapeSections } from './reference/results';
import { ROOT } from './toolchain/cache';

export const REFERENCE = join(ROOT, 'docs/reference.md');

const read = (file: string) => JSON.parse(readFileSync(join(ROOT, file), 'utf8'));

function typeOf(schema): string {
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(' or ');
  if (schema.items) return listOf(typeOf(schema.items));
  return schema.enum?.map(code).join(', ') ?? schema.type ?? 'any';
}

function parameterRows(schema, prefix = ''): string[][] {
  return Object.entries(schema.properties ?? {}).flatMap(([name, property]) => {
    const need = schema.required?.includes(name) ? 'required' : '';
    const usual = property.default ? code(property.default) : need;
    const row = [code(prefix + name), typeOf(property), usual, property.description];
    return [row, ...parameterRows(property.items ?? {}, `${name}[].`)];
  });
}

async function operation(name) {
  const { description, inputSchema } = await describeTool(name);
  const { roles, output } = await loadOperation(name);
  return [
    `### tower_${name}`,
    `${description} Roles: ${roles.join(', ')}.`,
    table(['parameter', 'type', 'default', 'meaning'], parameterRows(inputSchema)),
    resultTable(output),
  ].join('\n\n');
}

function configuration() {
  const defaults = configSchema.parse({});
  const shown = (value) =>
    Array.isArray(value) ? value.map(code).join(' ') || '`[]`' : code(JSON.stringify(value));
  return table(
    ['key', 'meaning', 'default'],
    CONFIG_KEYS.map((key) => [code(key), configSchema.shape[key].description, shown(defaults[key])]),
  );
}

function commandRows(parent, path = 'tower'): string[][] {
  return parent.commands.flatMap((command) => {
    const name = `${path} ${command.name()}`;
    if (command.commands.length > 0) return commandRows(command, name);
    const usage = `${name} ${command.usage().replace('[options]', '').trim()}`.trim();
    return [
      [
        code(usage),
        command.description(),
        command.options
          .filter(({ hidden }) => !hidden)
          .map(({ long }) => code(long))
          .join(' '),
      ],
    ];
  });
}

function editorCommands() {
  const words = read('package.nls.json');
  const spelt = (text = '') => words[text.replaceAll('%', '')] ?? text;
  const rows = read('package.json').contributes.commands.map(({ command, title }) => [
    code(command),
    spelt(title),
  ]);
  return table(['command', 'title'], rows);
}

const codes = (meanings: object) =>
  table(
    ['code', 'meaning'],
    Object.entries(meanings).map(([name, meaning]) => [code(name), meaning]),
  );

export async function reference() {
  const page = [
    '# Reference',
    "This page lists every operation, setting, code and command of Tower. It is generated from the source. The [glossary](glossary.md) explains the terms, and Scout's settings and actions are in [Scout](scout.md).",
    '## Operations',
    'An operation is one call to Tower: an MCP tool for an agent, or `tower call` for a script. "Roles" says who may call it. `editor` and `terminal` are a person, and `tower` is an agent that coordinates missions. ' +
      'A parameter marked "People only" is for a person, and one marked "Tower only" for a person or the tower. In a result, a field that ends in `?` may be absent.',
    'Parameters may also be written in snake_case, `id` stands for `missionId`, and every operation takes `repoRoot`. ' +
      'A worker or reviewer may leave out its own `missionId`. Every result has `ok`. [Tower](tower.md#operations) explains the roles, refusals and errors.',
    ...(await Promise.all(OPERATION_NAMES.map(operation))),
    '## Shapes',
    'The objects that several results hold.',
    ...shapeSections(),
    '## Configuration',
    'Keys of `config.json`. In the editor, each is a setting with the prefix `tower.`.',
    configuration(),
    '## Errors',
    codes(ERROR_CODES),
    '## Blockers',
    codes(Object.fromEntries(Object.entries(BLOCKERS).map(([name, { meaning }]) => [name, meaning]))),
    '## Command line',
    'Every command also takes `--json`, `--as`, `-C` and `--help`.',
    table(['command', 'does', 'options'], commandRows(createProgram())),
    '## Editor commands',
    editorCommands(),
  ];
  return format(page.join('\n\n'), { ...(await resolveConfig(REFERENCE)), filepath: REFERENCE });
}

export async function main() {
  writeFileSync(REFERENCE, await reference());
}
