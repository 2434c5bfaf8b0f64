import * as z from 'zod';
import { configSchema, USER_ONLY_KEYS } from '../../src/tower/config/schema';

type Schema = z.core.JSONSchema.BaseSchema;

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
  const scope = USER_ONLY_KEYS.includes(key) ? 'machine' : 'resource';
  return [`tower.${key}`, { ...schema, ...merged, description: `%setting.tower.${key}%`, scope, order }];
}

/** What follows from the configuration's schema: the editor's settings, and the schema of `config.json`. */
export function settingContributions() {
  const keys = keySchemas();
  return {
    properties: Object.fromEntries(keys.map(asSetting)),
    descriptions: Object.fromEntries(
      keys.map(([key, { description }]) => [`setting.tower.${key}`, description]),
    ),
    fileSchema: {
      $schema: 'http://json-schema.org/draft-07/schema#',
      title: 'Tower configuration',
      allowComments: true,
      allowTrailingCommas: true,
      ...section([['$schema', { type: 'string' }], ...keys]),
    },
  };
}
