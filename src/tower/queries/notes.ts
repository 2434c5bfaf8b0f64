import * as z from 'zod';
import { remedyFields, stringField } from './results';

export const notesResult = z
  .array(z.object({ code: stringField('Its kind'), detail: stringField('What to know'), ...remedyFields }))
  .optional()
  .describe('Things to know that block nothing, such as a setting that has no effect');
