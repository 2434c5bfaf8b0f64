import type { Folder } from '../support/repository';

export const FILES = { 'src/a.txt': 'a\n', '.gitignore': '.env\nnode_modules\n' };
export const actions = ({ decisions }) => decisions.map(({ action }) => action);
export const problems = async (fixture, args = {}) =>
  (await fixture.must('doctor', args)).problems.map(({ code }) => code);

export function isInARef(repo: Folder, text: string) {
  repo.git('gc', '--quiet', '--prune=now');
  return repo.git('log', '--all', '-m', '--oneline', `-S${text}`) !== '';
}
