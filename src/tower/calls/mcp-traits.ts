import * as z from 'zod';
import type { McpTraits } from '../../platform/mcp-traits';
import { isRecord } from '../../platform/records';
import type { Role } from '../model/callers';
import type { Operation } from './operation';

export function mcpTraits(name: string, operation: Operation, role: Role): McpTraits {
  const { writes, readOnlyFor, additive = false, idempotent = false, openWorld = false } = operation;
  const isReadOnly = !writes || (readOnlyFor?.includes(role) ?? false);
  return {
    annotations: {
      title: `Tower: ${name.charAt(0).toUpperCase()}${name.slice(1)}`,
      readOnlyHint: isReadOnly,
      destructiveHint: !isReadOnly && !additive,
      idempotentHint: isReadOnly || idempotent,
      openWorldHint: openWorld,
    },
    outputSchema: outline(operation),
  };
}

/**
 * The fields of a result and their types, one level deep, since some clients show this to the model at every
 * request. Only `ok` is required, so that a refusal and "still running" fit as well as a success.
 */
function outline({ output, long }: Operation): McpTraits['outputSchema'] {
  const schema = z.toJSONSchema(output, { unrepresentable: 'any' });
  const properties: Record<string, object> = long
    ? { blockers: { type: 'array' }, pending: { type: 'boolean' } }
    : {};
  const forms = schema.anyOf ?? [schema];
  for (const name of new Set(forms.flatMap((form) => Object.keys(form.properties ?? {})))) {
    const fields = forms.flatMap((form) => [form.properties?.[name]].filter(isRecord));
    const [type, ...others] = new Set(fields.map((field) => field.type));
    properties[name] = typeof type === 'string' && others.length === 0 ? { type } : {};
  }
  return { type: 'object', properties, required: ['ok'] };
}
