import * as z from 'zod';
import { remedyFields, stringField } from './results';

export const notesResult = z
  .array(z.object({ code: stringField('Its kind'), detail: stringField('What to know'), ...remedyFields }))
  .optional()
  .describe('Settings that do not count, though someone may believe so. They stop nothing');
