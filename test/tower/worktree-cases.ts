export const FILES = { 'src/a.txt': 'a\n', '.gitignore': '.env\nnode_modules\n' };
export const actions = ({ decisions }) => decisions.map(({ action }) => action);
export const problems = async (yard, args = {}) =>
  (await yard.must('doctor', args)).problems.map(({ code }) => code);
