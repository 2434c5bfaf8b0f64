import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const THIRDS = 3;

/** It is the same for the same source, so a failure repeats. As the source changes, each third gets its turn. */
function thirdOfThisSource() {
  const source = join(__dirname, '../../src');
  const files = readdirSync(source, { recursive: true, encoding: 'utf8' }).filter((file) =>
    file.endsWith('.ts'),
  );
  const hash = createHash('sha1');
  for (const file of files.sort()) hash.update(readFileSync(join(source, file)));
  return String((hash.digest().readUInt32BE() % THIRDS) + 1);
}

const CHOICE = process.env.TOWER_SWEEP ?? (process.env.TOWER_FAULTS === 'all' ? 'all' : thirdOfThisSource());
if (!['1', '2', '3', 'all'].includes(CHOICE)) {
  throw new Error(`TOWER_SWEEP is "${CHOICE}". Use 1, 2, 3 or all.`);
}

/** For a test's title, which thus says what was tried and how to try it again. */
export const SWEPT = `${CHOICE === 'all' ? 'each step' : 'every third step'} (TOWER_SWEEP=${CHOICE})`;

/** The steps at which this run breaks an operation. Each costs a whole run of it, and a repair. */
export function sweep<Step>(steps: Step[]) {
  return CHOICE === 'all' ? steps : steps.filter((_, index) => (index % THIRDS) + 1 === Number(CHOICE));
}
