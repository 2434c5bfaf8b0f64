import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cliPath } from '../support/cli';
import { scratchFolder } from '../support/scratch';

const PRELUDE = `
  set -e
  tower() { "$NODE" "$CLI" "$@"; }
  fill() { cat /dev/zero > "$TMPDIR/fill" 2>/dev/null || true; }
  git init -q -b main repo && cd repo
  git config user.name Test && git config user.email test@example.invalid
  mkdir src && echo old > src/a && echo out > .gitignore && git add . && git commit -qm Start
  tower new Work --scope src >/dev/null && tower spawn M1 --runtime manual >/dev/null
  tree=$(echo ../.dsh-tower-worktrees/*/M1)
  for name in a b c; do head -c 150000 /dev/urandom | od > "$tree/src/$name"; done
  (cd "$tree" && tower commit -m Work && tower complete -m Done) >/dev/null
`;

/** Runs a script with a completed mission, on a disk of 12 MB that only it can see. The temp folder is there too. */
function onSmallDisk(script: string) {
  const disk = scratchFolder('disk');
  const mount = ['--dev-bind', '/', '/', '--size', '12000000', '--tmpfs', disk, '--chdir', disk];
  const env = { ...process.env, NODE: process.execPath, CLI: cliPath(), TMPDIR: disk };
  return execFileSync('bwrap', [...mount, 'sh', '-c', PRELUDE + script], {
    env,
    encoding: 'utf8',
    stdio: 'pipe',
  });
}

describe('a disk that is really full', () => {
  it('leaves the checkout clean after a landing that did not fit, and the landing can be finished', () => {
    const said = onSmallDisk(`
      fill && truncate -s -700K "$TMPDIR/fill"
      tower land 2>&1 || echo "refused: [$(git status --short)] $(cat src/a)"
      rm "$TMPDIR/fill" && tower land >/dev/null && git ls-files src
    `);
    assert.match(said, /disk is full[^]*refused: \[\] old\nsrc\/a\nsrc\/b\nsrc\/c\n$/);
  });

  it('is named by doctor, and freed by abandoning a mission whose rescue is larger than the reserve', () => {
    const said = onSmallDisk(`
      echo '{"worktrees.teardown": ["true"]}' > .git/dsh-tower/config.json
      head -c 2000000 /dev/urandom > "$tree/src/large" && mkdir "$tree/out"
      cat /dev/zero > "$tree/out/build" 2>/dev/null || fill
      tower doctor || true
      tower abandon M1 -m "No room" >/dev/null && fill
      tower teardown --force --dry-run >/dev/null && tower teardown --force >/dev/null
      echo "left: [$(ls "$(dirname "$tree")")] $(git cat-file -s refs/tower/rescue/M1:src/large)"
    `);
    assert.match(said, /is full[^]*left: \[\] 2000000\n$/);
  });

  it('keeps and names a file that cannot be saved there, and still removes the other worktrees', () => {
    const said = onSmallDisk(`
      tower new More --scope docs >/dev/null && tower spawn M2 --runtime manual >/dev/null
      tower abandon M1 -m Dropped >/dev/null && tower abandon M2 -m Dropped >/dev/null
      cat /dev/urandom > "$tree/src/log" 2>/dev/null || fill
      tower teardown --force || true
      echo "left: [$(ls "$(dirname "$tree")")]"
    `);
    assert.match(said, /short of the room to save src\/log[^]*left: \[M1\]\n$/);
  });

  it('is freed by a teardown, which saves what was not committed', () => {
    const said = onSmallDisk(`
      tower land >/dev/null && echo unsaved > "$tree/src/note" && mkdir "$tree/out"
      cat /dev/zero > "$tree/out/build" 2>/dev/null || fill
      tower teardown --force >/dev/null
      ls "$(dirname "$tree")"
      git show refs/tower/rescue/M1:src/note && tower doctor --json
    `);
    assert.match(said, /^unsaved\n[^]*"problems": ?\[\]/);
  });
});
