import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import type { ToolDescription, ToolResult } from '../agents/runtime';
import { CodedError } from '../platform/errors';
import { whenAborted } from '../platform/events';
import type { Phrase } from '../platform/phrase';
import { announceWait, type OnProgress, type Waiter } from '../platform/waiting';
import type { Result } from '../tower/calls/operation';
import type { HostLink } from '../tower/tower';
import { type Lookup, lookUpHost } from './lookup';
import { BRIEF_PATIENCE_MS } from './probe';
import { type HostRecord, inspectRecord, readRecord, recordPath } from './record';
import { type Access, ask, errorSchema, lostContact, send } from './request';
import { silentHost, waitingForHost, watchingHost, withGrace } from './silence';

export type { Access };

const FROZEN_AFTER_MS = 3000;

const eventSchema = z.object({
  progress: z.string().optional(),
  waiting: z.boolean().optional(),
  warning: z.custom<Phrase>().optional(),
  result: z.looseObject({ ok: z.boolean() }).optional(),
  error: errorSchema.optional(),
});
const toolListSchema = z.object({
  tools: z.array(
    z.object({
      name: z.string(),
      description: z.string(),
      inputSchema: z.looseObject({ type: z.literal('object') }),
    }),
  ),
});
const toolResultSchema = z.object({ text: z.string(), isError: z.boolean() });

interface Search extends Waiter {
  /** The caller can do nothing without a host, so one that does not answer is an error. */
  needsHost?: boolean;
}

/** The running host of this repository, once it has proved that it is one. */
export async function findHost(stateDir: string, search: Search = {}): Promise<HostRecord | undefined> {
  const { presence, record } = await withGrace(search.signal, (signal) =>
    announced(stateDir, search, () => lookUpHost(stateDir, { signal })),
  );
  if (presence === 'silent' && (search.needsHost || search.signal?.aborted)) {
    throw silentHost(record.pid, 'Nothing was run.');
  }
  return presence === 'answering' ? record : undefined;
}

/** `leaving` says that this process is about to exit: it stops listening, and its calls go on in the host. */
export function hostLink(stateDir: string, leaving?: AbortSignal): HostLink {
  return {
    async outdatedHost() {
      const record = await readRecord(stateDir);
      if (!record || record.stateVersion !== undefined) return undefined;
      const { presence } = await lookUpHost(stateDir, { patienceMs: BRIEF_PATIENCE_MS });
      return presence === 'answering' || presence === 'silent' ? record.pid : undefined;
    },
    isHostForeign: async () => (await inspectRecord(stateDir)) === 'foreign',
    async trouble(waiter) {
      const { signal } = waiter;
      const look = (): Promise<Lookup> => lookUpHost(stateDir, { signal, patienceMs: FROZEN_AFTER_MS });
      const { presence, record } = await announced(stateDir, waiter, look);
      if (presence === 'silent' && !signal?.aborted) return { kind: 'frozen', pid: record.pid };
      const isBroken = presence === 'damaged' || presence === 'unreadable';
      return isBroken ? { kind: presence, file: recordPath(stateDir) } : undefined;
    },
    async call(name, args, caller, { signal, onProgress, needsHost }) {
      const stopped = AbortSignal.any([signal, leaving].filter((each) => each !== undefined));
      const host = await findHost(stateDir, { signal: stopped, onProgress, needsHost });
      if (!host) return undefined;
      // Only a click in the host's own window counts as the editor.
      const role = caller.role === 'editor' ? 'terminal' : caller.role;
      const body = {
        id: randomUUID(),
        name,
        arguments: args,
        caller: { ...caller, role },
        cancelled: signal?.aborted,
        unworded: true,
        // An agent must not choose the PATH of the checks that judge it.
        environment: caller.role === 'terminal' ? process.env : undefined,
      };
      return forward(host, body, { signal, onProgress }, leaving);
    },
  };
}

/** Undefined where the host has gone. */
export async function listHostTools(access: Access): Promise<ToolDescription[] | undefined> {
  return toolListSchema.optional().parse(await ask(access, '/tools'))?.tools;
}

/** Undefined where the host has gone, and certainly did not get the call. */
export async function callHostTool(
  access: Access,
  name: string,
  args: unknown,
  signal?: AbortSignal,
): Promise<ToolResult | undefined> {
  return toolResultSchema.optional().parse(await ask(access, '/tools', { name, arguments: args }, signal));
}

/** The resolved configuration. Undefined where the host has gone. */
export function readHostConfig(access: Access): Promise<unknown> {
  return ask(access, '/config');
}

async function announced<T>(stateDir: string, waiter: Waiter, look: () => Promise<T>): Promise<T> {
  const end = announceWait(waiter, async () => {
    const record = await readRecord(stateDir);
    return record && waitingForHost(record.pid);
  });
  return look().finally(end);
}

function forward(
  host: HostRecord,
  body: { id: string },
  waiter: Waiter,
  leaving?: AbortSignal,
): Promise<Result | undefined> {
  // If the host cannot hear this, the call's own stream breaks too, and reports it.
  const cancel = (): void => void ask(host, '/cancel', { id: body.id }).catch(() => undefined);
  return watchingHost(host, waiter, async (abandoned) => {
    let stopListening = whenAborted(waiter.signal, cancel);
    try {
      const response = await send(
        host,
        '/call',
        body,
        AbortSignal.any(leaving ? [abandoned, leaving] : [abandoned]),
      );
      // Early releases forget a cancellation that arrives before its call, so it is sent again.
      stopListening();
      stopListening = whenAborted(waiter.signal, cancel);
      return response && (await follow(response, waiter.onProgress));
    } catch (error) {
      if (abandoned.aborted) {
        throw silentHost(host.pid, 'If it wakes, it stops the call at the next safe point.');
      }
      throw error instanceof CodedError ? error : lostContact(error, leaving);
    } finally {
      stopListening();
    }
  });
}

async function follow(response: IncomingMessage, onProgress?: OnProgress): Promise<Result> {
  for await (const line of createInterface({ input: response })) {
    const { progress, waiting, warning, result, error } = eventSchema.parse(JSON.parse(line));
    if (result) return result;
    if (error) throw new CodedError(error.code, error.message, { steps: error.steps, needs: error.needs });
    if (progress !== undefined) onProgress?.(progress, waiting ? 'wait' : warning && { warning });
  }
  throw new Error('the answer broke off');
}
