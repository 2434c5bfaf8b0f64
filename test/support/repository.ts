import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchFolder } from './scratch';

/** A real working tree, driven with plain git as a person would. */
export class Folder {
  constructor(readonly path: string) {}

  git(...args: string[]) {
    return execFileSync('git', args, { cwd: this.path, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  }

  write(files: Record<string, string | Buffer>) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.path, name)), { recursive: true });
      writeFileSync(join(this.path, name), content);
    }
  }

  read(name: string) {
    return readFileSync(join(this.path, name), 'utf8');
  }

  has(name: string) {
    return existsSync(join(this.path, name));
  }

  /** Every entry with its content or target, to show that nothing has changed. Links are not followed. */
  snapshot(folder = ''): Record<string, string> {
    const entries = readdirSync(join(this.path, folder), { withFileTypes: true }).flatMap((entry) => {
      const name = join(folder, entry.name);
      if (entry.isDirectory()) return [[name, ''], ...Object.entries(this.snapshot(name))];
      return [[name, entry.isSymbolicLink() ? readlinkSync(join(this.path, name)) : this.read(name)]];
    });
    return Object.fromEntries(entries);
  }

  commit(files: Record<string, string | Buffer>, message = 'Change files') {
    this.write(files);
    this.git('add', '--all');
    // Git names the new commit, which saves a process in the step that tests take most often.
    return /([0-9a-f]+)\]/.exec(this.git('-c', 'core.abbrev=no', 'commit', '--message', message))![1];
  }

  head() {
    return this.git('rev-parse', 'HEAD');
  }
}

export function createRepository(files: Record<string, string> = { 'README.md': 'Hello\n' }, name = 'repo') {
  const repository = new Folder(join(scratchFolder(), name));
  mkdirSync(repository.path);
  repository.git('init', '--initial-branch=main', '--template=');
  appendFileSync(
    join(repository.path, '.git/config'),
    '[user]\n\tname = Test\n\temail = test@example.invalid\n',
  );
  repository.commit(files, 'Start');
  return repository;
}
