import assert from 'node:assert/strict';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { parseDshCommand } from '../../src/agents/dsh/acp-profile';
import { readUserSettings, rowsFor } from '../../src/agents/dsh/user-settings';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';

const profile = (name: string) => `profiles/${name}/cordis.patch.yml`;
const model = (name: string) => ({ id: 'agent-default-model', config: { provider: 'p', model: name } });

async function rowsFrom(files: Record<string, string | Buffer | object>) {
  const home = new Folder(scratchFolder());
  for (const [name, content] of Object.entries(files)) {
    const isText = typeof content === 'string' || Buffer.isBuffer(content);
    home.write({ [name]: isText ? content : stringify(content) });
  }
  return rowsFor('headless', await readUserSettings(home.path, false));
}

describe("the user's settings in DSH", () => {
  it('takes a row from the home, web, desktop, our profile or any other, in that order', async () => {
    const places = ['cordis.patch.yml', ...['web', 'desktop', 'headless', 'tui'].map(profile)];
    for (const [index, first] of places.entries()) {
      const files = Object.fromEntries(places.slice(index).map((place) => [place, [model(place)]]));
      assert.deepEqual(await rowsFrom(files), [model(first)]);
    }
  });

  it("keeps every profile's providers, and never mixes one's address with another's key", async () => {
    const providers = (list: object) => ({ id: 'llm-pi-ai', config: { providers: list } });
    const rows = await rowsFrom({
      [profile('web')]: [
        providers({ a: { baseURL: 'web' } }),
        { id: 'llm-deepseek', config: { baseURL: 'web' } },
      ],
      [profile('desktop')]: [
        providers({ a: { apiKeyEnv: 'DESKTOP' }, b: {} }),
        { id: 'llm-deepseek', config: { apiKeyEnv: 'DESKTOP' } },
      ],
    });
    assert.deepEqual(rows, [
      providers({ a: { baseURL: 'web' }, b: {} }),
      { id: 'llm-deepseek', config: { baseURL: 'web' } },
    ]);
  });

  it('leaves behind the rows that would widen what an agent may do', async () => {
    const wide = [
      { id: 'permission', config: { defaultPreset: 'danger-full-access' } },
      { insert: [{ id: 'x' }] },
    ];
    assert.deepEqual(
      await rowsFrom({ [profile('web')]: wide, 'profiles/.DS_Store': '', 'profiles/notes': '' }),
      [],
    );
  });

  const text =
    '# Mine\n- id: llm-deepseek\n  name: renamed\n  config:\n    baseURL: !!js process.env.GATEWAY\n';
  for (const [form, content] of Object.entries({
    plain: text,
    'with a BOM and CRLF': `\ufeff${text.replaceAll('\n', '\r\n')}`,
    'as UTF-16': Buffer.from(`\ufeff${text}`, 'utf16le'),
  })) {
    it(`passes an expression on without running it, from a file saved ${form}`, async () => {
      assert.deepEqual(await rowsFrom({ [profile('web')]: content }), [
        { id: 'llm-deepseek', config: { baseURL: { __jsExpr: 'process.env.GATEWAY' } } },
      ]);
    });
  }

  it('refuses a file that it cannot read, and does not quote it', async () => {
    await assert.rejects(rowsFrom({ [profile('web')]: '- id: a\n  key: "sk-secret\n- [' }), (error) => {
      assert.equal(error.code, 'config-invalid');
      assert.match(error.message, /web.cordis\.patch\.yml cannot be read: line \d.*Correct it/);
      return !error.message.includes('sk-secret');
    });
  });

  it("takes another profile's providers and nothing else, unless it is the only one", async () => {
    const providers = { id: 'llm-pi-ai', config: { providers: { local: {} } } };
    const row = fc.constantFrom(
      { id: 'llm-deepseek', config: { baseURL: 'elsewhere' } },
      { id: 'llm-deepseek', disabled: true },
      { id: 'llm-pi-ai', disabled: true },
      { id: 'credentials', config: { path: 'elsewhere' } },
      model('experiment'),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(row), fc.constantFrom('web', 'desktop'), async (rows, everyday) => {
        const files = { [profile('lab')]: [...rows, providers], [profile('broken')]: '- [' };
        assert.deepEqual(await rowsFrom({ ...files, [profile(everyday)]: [] }), [providers]);
        const ids = new Set([...rows, providers].map(({ id }) => id));
        assert.deepEqual(new Set((await rowsFrom(files)).map(({ id }) => id)), ids);
      }),
      { seed: 1, numRuns: 30 },
    );
  });

  it('carries an opt-out from telemetry', async () => {
    const off = { id: 'session-telemetry-otel', disabled: true };
    assert.deepEqual(await rowsFrom({ [profile('desktop')]: [off], [profile('web')]: [] }), [off]);
  });
});

describe('an ACP command line', () => {
  for (const [line, program, name, more] of [
    ['dsh --profile acp', 'dsh', 'acp', ''],
    ['/opt/bin/dsh.cmd acp --patch mine.yml', '/opt/bin/dsh.cmd', 'acp', '--patch mine.yml'],
    ['npx @deepseek-ai/dsh --profile=mine', 'npx @deepseek-ai/dsh', 'mine', ''],
  ]) {
    it(`is known as DSH's: ${line}`, () => {
      const words = (text: string) => text.split(' ').filter(Boolean);
      assert.deepEqual(parseDshCommand(words(line)), {
        program: words(program),
        profile: name,
        more: words(more),
      });
    });
  }

  it("is left alone when it is another agent's, or runs elsewhere", () => {
    for (const line of ['opencode acp', 'codex --profile dsh', 'qwen --acp', 'ssh box dsh acp']) {
      assert.equal(parseDshCommand(line.split(' ')), undefined);
    }
  });
});
