import { readFileSync } from 'node:fs';
import Ajv, { type ValidateFunction } from 'ajv';
import addFormats from 'ajv-formats';
import { gitHubDescription } from '../../../scripts/toolchain/tools';

/** GitHub's manual gives these for every operation, and its description lists them only for some. */
const GENERAL_STATUSES = [304, 401, 403, 404, 429];
const SAMPLES: Record<string, unknown> = {
  uri: 'https://example.invalid/',
  'date-time': '2020-01-01T00:00:00Z',
  string: 'sample',
  integer: 1,
  number: 1,
  boolean: false,
  array: [],
};

/** The ones that the stand-in reads. */
export type Parameters = Partial<
  Record<
    'owner' | 'repo' | 'ref' | 'username' | 'state' | 'base' | 'head' | 'sort' | 'direction' | 'head_sha',
    string
  > &
    Record<'pull_number' | 'check_run_id' | 'job_id' | 'page' | 'per_page', number>
>;

export interface Operation {
  /** GitHub's name for it, such as `pulls/list`. */
  id: string;
  /** From the path and the query. */
  parameters: Parameters;
  faultsOfRequest: string[];
  /** Adds the required fields that a reply leaves out, and says how the result departs from the description. */
  complete(status: number, body: unknown): { body: unknown; faults: string[] };
}

/** GitHub's own description of its REST API, from `@octokit/openapi`. */
export class Description {
  private static loaded?: Description;
  private readonly ajv = addFormats(
    new Ajv({ strict: false, logger: false, inlineRefs: false, code: { optimize: false } }),
  );
  private readonly validators = new Map<object, ValidateFunction>();
  private readonly routes: { pattern: RegExp; methods: object }[];

  private constructor(private readonly document) {
    this.routes = Object.entries(document.paths)
      .filter(([path]) => path.startsWith('/repos/'))
      .map(([path, methods]) => ({
        pattern: new RegExp(`^${path.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`),
        methods,
      }));
  }

  static async load() {
    return (this.loaded ??= new Description(JSON.parse(readFileSync(await gitHubDescription(), 'utf8'))));
  }

  find(method: string, path: string, query: URLSearchParams, body: unknown): Operation | undefined {
    const route = this.routes.find(
      ({ pattern, methods }) => methods[method.toLowerCase()] && pattern.test(path),
    );
    if (!route) return undefined;
    const operation = route.methods[method.toLowerCase()];
    const declared = operation.parameters.map((each) => this.resolve(each));
    const inPath = Object.entries(route.pattern.exec(path)!.groups!);
    const parameters: Parameters = {};
    const faults: string[] = [];
    for (const [name, text] of [...inPath.map(([key, raw]) => [key, decodeURIComponent(raw)]), ...query]) {
      const schema = declared.find((each) => each.name === name)?.schema;
      parameters[name] = schema?.type === 'integer' ? Number(text) : text;
      faults.push(...(schema ? this.faults(schema, parameters[name], name) : [`${name} is no parameter`]));
    }
    const bodySchema = operation.requestBody?.content['application/json'].schema;
    if (bodySchema) faults.push(...this.faults(bodySchema, body, 'body'));
    else if (body !== undefined) faults.push('it takes no body');

    return {
      id: operation.operationId,
      parameters,
      faultsOfRequest: faults,
      complete: (status, given) => {
        const response = this.resolve(operation.responses[status]);
        if (!response && !GENERAL_STATUSES.includes(status)) return { body: given, faults: [`no ${status}`] };
        const schema =
          response?.content?.['application/json'].schema ?? this.document.components.schemas['basic-error'];
        if (given === undefined) return { body: given, faults: response?.content ? ['no body'] : [] };
        const filled = this.fill(schema, given);
        return { body: filled, faults: this.faults(schema, filled, 'reply') };
      },
    };
  }

  private resolve(node) {
    if (!node?.$ref) return node;
    const keys: string[] = node.$ref.split('/').slice(1);
    return this.resolve(keys.reduce((parent, key) => parent[key], this.document));
  }

  private fill(reference, given): unknown {
    const schema = this.resolve(reference);
    if (!schema || given === null) return given;
    if (given === undefined && schema.nullable) return null;
    if (Array.isArray(given)) return given.map((item) => this.fill(schema.items, item));
    const [variant] = schema.oneOf ?? schema.anyOf ?? [];
    if (variant) return this.fill(variant, given);
    if (schema.type !== 'object') {
      return given ?? schema.enum?.[0] ?? SAMPLES[schema.format] ?? SAMPLES[schema.type];
    }
    const names = new Set<string>([...Object.keys(given ?? {}), ...(schema.required ?? [])]);
    return Object.fromEntries(
      [...names].map((name) => [name, this.fill(schema.properties?.[name], given?.[name])]),
    );
  }

  private faults(schema: object, value: unknown, dataVar: string) {
    const validate = this.validators.get(schema) ?? this.ajv.compile(this.jsonSchema(schema));
    this.validators.set(schema, validate);
    return validate(value) ? [] : [this.ajv.errorsText(validate.errors, { dataVar })];
  }

  /** OpenAPI's dialect as JSON Schema. It is stricter in one way: a field that is not described is a fault. */
  private jsonSchema(node) {
    if (node.$ref) {
      const id = node.$ref.split('/').at(-1);
      if (!this.ajv.schemas[id]) {
        this.ajv.addSchema(this.jsonSchema(this.resolve(node)), id, undefined, false);
      }
      return { $ref: id };
    }
    const { nullable, properties, items, ...schema } = node;
    if (items) schema.items = this.jsonSchema(items);
    for (const key of ['oneOf', 'anyOf', 'allOf']) {
      schema[key] &&= schema[key].map((each) => this.jsonSchema(each));
    }
    if (properties) {
      const fields = Object.entries(properties).map(([name, field]) => [name, this.jsonSchema(field)]);
      schema.properties = Object.fromEntries(fields);
      schema.additionalProperties ??= false;
    }
    return nullable ? { anyOf: [{ type: 'null' }, schema] } : schema;
  }
}
