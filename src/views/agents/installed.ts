import { join } from 'node:path';
import type * as vscode from 'vscode';
import { findAgents, type FoundAgent } from '../../agents/acp/installed';
import { DSH_SCRIPT } from '../../agents/dsh/locate';
import { commandWords } from '../../platform/command-line';
import { exists } from '../../platform/files';
import type { Config } from '../../tower/config/schema';
import { dshSettings, installFolder } from './dsh-settings';

export interface KnownAgent extends FoundAgent {
  isInstalled: boolean;
}

/** The presets as this window finds them. DSH need not be on PATH: a setting may name it, or Set Up DSH has a copy. */
export async function knownAgents(context: vscode.ExtensionContext, config?: Config): Promise<KnownAgent[]> {
  const hasOtherDsh =
    commandWords(config?.['agents.dsh.command'] ?? '') !== undefined ||
    (await dshSettings(context)).command !== undefined ||
    (await exists(join(installFolder(context), DSH_SCRIPT)));
  return (await findAgents(process.env))
    .map((agent) =>
      agent.id === 'dsh'
        ? { ...agent, name: 'DSH', isInstalled: hasOtherDsh || agent.path !== undefined }
        : { ...agent, isInstalled: agent.path !== undefined },
    )
    .sort((a, b) => Number(b.isInstalled) - Number(a.isInstalled) || a.name.localeCompare(b.name, 'en'));
}
