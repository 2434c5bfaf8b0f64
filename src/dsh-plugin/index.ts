import { dshHome } from '../agents/dsh/home';
import type { PluginConfig } from '../agents/dsh/protocol';
import type { Context } from './dsh';
import { serveHost } from './host/serve';
import { offerTowerMode } from './mode/offer';

export const name = 'tower-scout';

/** It declares no services to wait for: a DSH that lacked one would never start it, and nobody could say why. */
export function apply(context: Context, config: PluginConfig = {}): void {
  const whereabouts = {
    dshHome: dshHome(process.env),
    pluginUrl: import.meta.url,
    packaged: config.packaged,
  };
  if (config.host) serveHost(context, config);
  else offerTowerMode(context, whereabouts);
}
