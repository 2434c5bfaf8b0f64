import type { ForgeRequest } from '../../forges/forge';
import type { Config } from './schema';
import { assertTrusted } from './trust';

/** What the settings say of the forge. They decide where a token goes, so this refuses while one waits for trust. */
export function forgeSettings(config: Config): Pick<ForgeRequest, 'kind' | 'url'> {
  assertTrusted(config, ['forge.kind', 'forge.url']);
  return { kind: config['forge.kind'] || undefined, url: config['forge.url'] || undefined };
}
