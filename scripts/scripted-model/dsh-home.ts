import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const ROWS_THAT_REACH_OUT = [
  'session-telemetry-otel',
  'web-search-deepseek',
  'tool-web',
  'session-title-llm',
];

/** Makes a DSH home in which nothing leaves the machine, and returns the variables that point DSH at it. */
export function scriptedDshEnvironment(home: string, modelUrl: string) {
  mkdirSync(home, { recursive: true });
  const rows = ROWS_THAT_REACH_OUT.map((id) => `- { id: ${id}, disabled: true }\n`);
  writeFileSync(join(home, 'cordis.patch.yml'), rows.join(''));
  return {
    DSH_HOME: home,
    DEEPSEEK_BASE_URL: modelUrl,
    DEEPSEEK_SEARCH_BASE_URL: modelUrl,
    DEEPSEEK_API_KEY: 'scripted',
    DSH_TELEMETRY_DISABLED: '1',
  };
}
