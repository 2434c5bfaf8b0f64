import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { commandTitles } from '../../scripts/manifest/commands';
import { ROOT } from '../../scripts/toolchain/cache';
import { COMMAND_IDS, COMMANDS } from '../../src/views/contributions/commands';
import { GENERAL_COMMANDS } from '../../src/views/contributions/general-commands';
import { MISSION_COMMANDS } from '../../src/views/contributions/mission-commands';

const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');

describe('the table of commands', () => {
  it('has each command once', () => {
    assert.deepEqual(
      Object.keys(GENERAL_COMMANDS).filter((name) => name in MISSION_COMMANDS),
      [],
    );
  });

  it('gives every button of a row an icon', () => {
    assert.deepEqual(
      COMMAND_IDS.filter((id) => COMMANDS[id].rowButton && !COMMANDS[id].icon),
      [],
    );
  });

  it("holds every command that the manifest's own texts link to or wait for", () => {
    const texts = read('package.json') + read('package.nls.json');
    const named = [...texts.matchAll(/(?:\(command|onCommand):((?:tower|scout)\.\w+)[)"?]/g)].map(
      ([, id]) => id,
    );
    assert.ok(named.length > 0);
    assert.deepEqual(
      named.filter((id) => !(id in COMMANDS)),
      [],
    );
  });

  it('has its titles translated in one file only', () => {
    const titles = commandTitles();
    const files = readdirSync(join(ROOT, 'l10n/zh-cn')).filter((file) =>
      Object.keys(JSON.parse(read(`l10n/zh-cn/${file}`))).some((text) => titles.includes(text)),
    );
    assert.deepEqual(files, ['commands.json']);
  });
});
