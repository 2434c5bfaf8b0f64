import { realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { ToolDescription, ToolResult } from '../../agents/runtime';
import { type Access, callHostTool, findHost, listHostTools, readHostConfig } from '../../bridge/client';
import { CodedError } from '../../platform/errors';
import { runProcess } from '../../platform/process';
import { type Config, configSchema } from '../../tower/config/schema';
import { towerScript } from './copies';

const settingsSchema = configSchema.pick({
  'mode.allowAgentControl': true,
  'mode.workspaceLock': true,
  'mode.denyTools': true,
  'dev.hotReload': true,
});

export type ModeSettings = Pick<Config, keyof typeof settingsSchema.shape>;

export const DEFAULT_SETTINGS: ModeSettings = settingsSchema.parse({});

const LOOKUP_LIMIT_MS = 10_000;

/** A repository's Tower, reached through whichever process hosts it at the moment of each call. */
export class RemoteTower {
  private constructor(
    readonly folder: string,
    readonly stateDir: string,
  ) {}

  static async at(folder: string): Promise<RemoteTower> {
    const args = ['rev-parse', '--git-common-dir'];
    const run = await runProcess({ command: 'git', args, cwd: folder, timeoutMs: LOOKUP_LIMIT_MS }).catch(
      () => undefined,
    );
    if (run?.exitCode !== 0) {
      const advice = 'Tower needs one: start a conversation in its folder.';
      throw new CodedError('repo-invalid', `Git finds no repository at ${folder}. ${advice}`);
    }
    const commonDir = await realpath(resolve(folder, run.stdout.toString().replace(/\r?\n$/, '')));
    return new RemoteTower(folder, join(commonDir, 'dsh-tower'));
  }

  tools(): Promise<ToolDescription[]> {
    return this.withHost(listHostTools);
  }

  async settings(): Promise<ModeSettings> {
    return settingsSchema.parse(await this.withHost(readHostConfig));
  }

  call(name: string, args: unknown, signal?: AbortSignal): Promise<ToolResult> {
    return this.withHost((host) => callHostTool(host, name, args, signal), signal);
  }

  private async withHost<T>(ask: (host: Access) => Promise<T | undefined>, signal?: AbortSignal): Promise<T> {
    const host = await findHost(this.stateDir, { signal, needsHost: true });
    const answer = host && (await ask(host));
    if (answer !== undefined) return answer;
    throw new NoHostError(this.folder);
  }
}

export class NoHostError extends CodedError {
  constructor(folder: string) {
    const advice = towerScript()
      ? `Type /tower serve to start one, which runs until this DSH ends. Or open ${folder} in an editor with Tower & Scout.`
      : `Open ${folder} in an editor with Tower & Scout, or run \`tower serve\` there, then try again.`;
    super('spawn-unavailable', `No Tower host runs. ${advice}`);
  }
}
