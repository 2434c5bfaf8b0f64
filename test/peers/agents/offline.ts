import { codingAgentsPath } from '../../../scripts/toolchain/tools';
import { Folder } from '../../support/repository';
import { scratchFolder } from '../../support/scratch';

const KEY = 'scripted';

/** Each agent's defaults reach outside the machine. These files and variables point all four at a scripted model. */
function settings(url: string) {
  const price = { input: 3, output: 15 };
  return {
    '.codex/config.toml': `model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
[analytics]
enabled = false
[feedback]
enabled = false
[features]
plugins = false
apps = false
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
`,
    '.gemini/settings.json': JSON.stringify({
      security: { auth: { selectedType: 'gemini-api-key' } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      // A named model spares the request to Gemini's router.
      model: { name: 'gemini-2.5-pro' },
    }),
    '.config/opencode/opencode.json': JSON.stringify({
      model: 'scripted/large',
      share: 'disabled',
      enabled_providers: ['scripted'],
      provider: {
        scripted: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: `${url}/v1`, apiKey: KEY },
          models: Object.fromEntries(
            ['large', 'small'].map((id) => [
              id,
              { cost: price, limit: { context: 1_000_000, output: 8000 } },
            ]),
          ),
        },
      },
    }),
  };
}

const switches = (...names: string[]) => Object.fromEntries(names.map((name) => [name, '1']));

/** The whole environment of a user who has the four agents, with a scratch home and none of the developer's keys. */
export async function offlineAgents(url: string) {
  const home = new Folder(scratchFolder('home'));
  home.write(settings(url));
  const { GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM, GIT_CEILING_DIRECTORIES } = process.env;
  const env: NodeJS.ProcessEnv = {
    PATH: await codingAgentsPath(),
    HOME: home.path,
    USERPROFILE: home.path,
    SHELL: '/bin/bash',
    ...{ GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM, GIT_CEILING_DIRECTORIES },
    // Whatever still tries to reach out ends at the scripted model, which serves no such thing.
    ...{ HTTPS_PROXY: url, HTTP_PROXY: url, NO_PROXY: '127.0.0.1,localhost' },
    ...{ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY },
    ...{ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY },
    SCRIPTED_API_KEY: KEY,
    npm_config_offline: 'true',
    ...switches(
      'NO_BROWSER',
      'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC',
      'DISABLE_AUTOUPDATER',
      'DISABLE_TELEMETRY',
    ),
    ...switches(
      ...['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS'].map(
        (part) => `OPENCODE_DISABLE_${part}`,
      ),
    ),
  };
  return { home, env };
}
