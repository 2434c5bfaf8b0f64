import * as z from 'zod';
import { remedyFields, stringField } from './results';

export const notesResult = z
  .array(z.object({ code: stringField('Its kind'), detail: stringField('What to know'), ...remedyFields }))
  .optional()
  .describe('Settings that were written but have no effect. These notes block nothing');
