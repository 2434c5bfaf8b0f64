// The reference's tables of results, made from the operations' output schemas.
import * as z from 'zod';
import * as results from '../../src/tower/queries/results';
import { code, listOf, table } from './markdown';

/** The schemas that have a title. Each gets a section, and results link to it. */
const SHAPES = Object.values(results)
  .filter((schema) => schema instanceof z.ZodObject)
  .map((schema) => z.toJSONSchema(schema))
  .sort((a, b) => a.title.localeCompare(b.title));

const withoutNull = (schema) => ({ ...schema.anyOf?.find(({ type }) => type !== 'null'), ...schema });

/** The shape that a schema is or extends. */
function shapeOf({ properties = {} }) {
  return SHAPES.find((shape) => Object.keys(shape.properties).every((name) => name in properties));
}

function typeOf(schema): string {
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(' or ');
  if (schema.items) return listOf(typeOf(schema.items));
  if (schema.title === 'Blocker code') return '[code](#blockers)';
  if ('const' in schema) return code(schema.const);
  const title = shapeOf(schema)?.title;
  return title
    ? `[${title}](#${title.toLowerCase()})`
    : (schema.enum?.map(code).join(', ') ?? [schema.type ?? 'any'].flat().join(' or '));
}

function fieldRows({ properties = {}, required = [] }, prefix = '', known = {}): string[][] {
  return Object.entries(properties)
    .filter(([name]) => !(name in known))
    .flatMap(([name, field]) => {
      const { description, items, ...own } = withoutNull(field);
      if (!description) throw new Error(`The result's field ${prefix}${name} has no description.`);
      const inner = items ?? own;
      const row = [code(`${prefix}${name}${required.includes(name) ? '' : '?'}`), typeOf(field), description];
      return [row, ...fieldRows(inner, `${prefix}${name}${items ? '[]' : ''}.`, shapeOf(inner)?.properties)];
    });
}

export function resultTable(output: z.ZodType) {
  const schema = z.toJSONSchema(output);
  const [success, refusal] = schema.anyOf ?? [schema];
  const fields = table(['result', 'type', 'meaning'], fieldRows(success, '', { ok: true }));
  return refusal
    ? `${fields}\n\nIf Tower refuses the call, the result has only \`ok: false\` and \`blockers\`.`
    : fields;
}

export function shapeSections() {
  return SHAPES.flatMap((shape) => [
    `### ${shape.title}`,
    table(['field', 'type', 'meaning'], fieldRows(shape)),
  ]);
}
