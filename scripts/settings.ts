import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import * as z from 'zod';
import { configSchema } from '../src/tower/config/schema';
import { ROOT } from './toolchain/cache';

type Schema = z.core.JSONSchema.BaseSchema;

const read = (file: string) => JSON.parse(readFileSync(join(ROOT, file), 'utf8'));

function keySchemas() {
  const { properties } = z.toJSONSchema(configSchema, {
    io: 'input',
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return Object.entries(properties as Record<string, Schema>);
}

/** An object that takes these keys dotted, nested or both, as `config.json` does. */
function section(keys: [string, Schema][]): Schema {
  const heads = new Set(keys.flatMap(([key]) => (key.includes('.') ? key.split('.', 1) : [])));
  const under = (head: string) =>
    keys.flatMap(([key, schema]): [string, Schema][] =>
      key.startsWith(`${head}.`) ? [[key.slice(head.length + 1), schema]] : [],
    );
  const nested = [...heads].map((head) => [head, section(under(head))]);
  return {
    type: 'object',
    properties: Object.fromEntries([...keys, ...nested]),
    additionalProperties: false,
  };
}

/** The editor's settings form has no control for a choice of types, unless it is spelt as a list of them. */
function asSetting([key, { anyOf, ...schema }]: [string, Schema], order: number) {
  const choices = (anyOf ?? []) as Schema[];
  const merged = anyOf && { ...Object.assign({}, ...choices), type: choices.map(({ type }) => type) };
  return [
    `tower.${key}`,
    { ...schema, ...merged, description: `%setting.tower.${key}%`, scope: 'resource', order },
  ];
}

/** The files that follow from the configuration's schema, as they should be now. */
export function derivedFiles(): Record<string, unknown> {
  const keys = keySchemas();
  const manifest = read('package.json');
  manifest.contributes.configuration[0].properties = Object.fromEntries(keys.map(asSetting));
  const descriptions = keys.map(([key, { description }]) => [`setting.tower.${key}`, description]);
  return {
    'package.json': manifest,
    'package.nls.json': { ...read('package.nls.json'), ...Object.fromEntries(descriptions) },
    'media/config.schema.json': {
      $schema: 'http://json-schema.org/draft-07/schema#',
      title: 'Tower configuration',
      allowComments: true,
      allowTrailingCommas: true,
      ...section([['$schema', { type: 'string' }], ...keys]),
    },
  };
}

export async function main() {
  for (const [file, content] of Object.entries(derivedFiles())) {
    const filepath = join(ROOT, file);
    writeFileSync(
      filepath,
      await format(JSON.stringify(content, null, 2), { ...(await resolveConfig(filepath)), filepath }),
    );
  }
}
