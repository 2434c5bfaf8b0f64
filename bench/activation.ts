import { Editor } from '../test/support/editor';
import { Yard } from '../test/support/tower';

const WINDOWS = 7;

/** Prints the editor's own figure for loading and activating the packaged extension, each time in a new host. */
export async function main() {
  const yard = await Yard.create();
  await yard.completed({ 'a.txt': 'a' });
  const editor = await Editor.start({ folder: yard.repo.path });
  const times: number[] = [];
  try {
    while (times.length < WINDOWS) {
      await editor.statusItem('Tower').waitFor();
      await editor.command('Developer: Show Running Extensions');
      const entry = editor.page.locator('.runtime-extensions-editor .extension', {
        hasText: 'Tower & Scout',
      });
      times.push(Number(/(\d+) ?ms/.exec(await entry.locator('.activation-time').innerText())?.[1]));
      await editor.command('View: Close All Editors');
      await editor.reload();
    }
  } finally {
    await editor.stop();
  }
  const median = times.toSorted((a, b) => a - b)[Math.floor(WINDOWS / 2)];
  console.log(`activation: median ${median} ms of ${times.join(', ')}`);
}
