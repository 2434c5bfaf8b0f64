import { delimiter, dirname, join } from 'node:path';
import { acpAgent } from '../../scripts/toolchain/tools';
import { Folder } from './repository';
import { scratchFolder } from './scratch';

/** Qwen Code's defaults reach outside the machine. */
const OFFLINE_SETTINGS = {
  general: { enableAutoUpdate: false, preventSystemSleep: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
  ui: { enableFollowupSuggestions: false },
  agents: { crossSessionMessaging: false },
  tools: { disabled: ['web_fetch', 'web_search'], toolSearch: { enabled: false } },
  security: { auth: { selectedType: 'openai' } },
};

/** The variables with which the `qwen` preset runs the real Qwen Code, offline, against a scripted model. */
export async function scriptedQwenEnvironment(modelUrl: string) {
  const { node, entry } = await acpAgent();
  const home = new Folder(scratchFolder('qwen-home'));
  home.write({ '.qwen/settings.json': JSON.stringify(OFFLINE_SETTINGS) });
  return {
    PATH: [dirname(node), join(entry, '../../../.bin'), process.env.PATH].join(delimiter),
    HOME: home.path,
    USERPROFILE: home.path,
    OPENAI_BASE_URL: modelUrl,
    OPENAI_API_KEY: 'scripted',
    OPENAI_MODEL: 'scripted',
    QWEN_USAGE_STATISTICS_ENABLED: '0',
    QWEN_TELEMETRY_ENABLED: '0',
    QWEN_CODE_DISABLE_PRECONNECT: '1',
    QWEN_DISABLE_AUTO_TITLE: '1',
    QWEN_CODE_NO_RELAUNCH: '1',
  };
}
