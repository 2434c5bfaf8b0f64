export const FILES = { 'src/a.txt': 'a\n', '.gitignore': '.env\nnode_modules\n' };
export const actions = ({ decisions }) => decisions.map(({ action }) => action);
export const problems = async (fixture, args = {}) =>
  (await fixture.must('doctor', args)).problems.map(({ code }) => code);
