import type { IncomingHttpHeaders } from 'node:http';
import * as z from 'zod';
import type { Answer } from '../answer';
import type { Question } from '../request';

/** One way of speaking to a model. To add another, write its file and list it in `server.ts`. */
export interface WireFormat {
  /** How the path of its requests ends. */
  route: string;
  read(headers: IncomingHttpHeaders, body: unknown, path: string): Question;
  /** The answer as server-sent events. */
  stream(answer: Answer): AsyncIterable<{ event?: string; data: object | string }>;
  errorBody(message: string): object;
}

/** Content that is a text or a list of parts, as one text. */
export const plainText = z
  .union([z.string(), z.array(z.object({ text: z.string().optional() }))])
  .nullish()
  .transform((value) =>
    Array.isArray(value) ? value.map((part) => part.text ?? '').join('\n') : (value ?? ''),
  );
