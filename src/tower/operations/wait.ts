import * as z from 'zod';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { milliseconds, missionIds as missionIdList } from '../calls/parameters';
import { EVERYONE } from '../model/callers';
import type { Mission } from '../model/records';
import { missionResult } from '../queries/results';
import { update } from '../runtime/context';
import { waitUntil } from '../runtime/waiting';
import type { Ledger } from '../store/ledger';

const LONGEST_MS = 50_000;

const waitEvent = z.enum(['status', 'message', 'timeout']);
const briefMission = missionResult.pick({ id: true, status: true });

export const wait = operation({
  description: 'Wait for a new message or a change of mission status. Use it instead of polling.',
  next: ['inbox'],
  roles: EVERYONE,
  writes: true,
  needsNoTrust: true,
  additive: true,
  input: {
    missionIds: missionIdList.optional().describe('Missions to watch; default all'),
    timeoutMs: milliseconds(LONGEST_MS).default(LONGEST_MS).describe('Longest wait'),
  },
  output: success({
    event: waitEvent.describe('What ended the wait'),
    timedOut: z.boolean().describe('Nothing happened'),
    changed: z.array(briefMission).describe('Missions whose status changed'),
    missions: z.array(briefMission).describe('Up to 100 of those watched'),
    unread: z.int().describe('Your unread messages'),
  }),
  async run(context, { missionIds, timeoutMs }) {
    const { name } = context.caller;
    const start = await context.store.read();
    const before = new Map(
      (missionIds?.map((id) => start.mission(id)) ?? start.openMissions).map(({ id, status }) => [
        id,
        status,
      ]),
    );
    const watched = (ledger: Ledger): Mission[] => {
      const ids = new Set([...before.keys(), ...(missionIds ? [] : ledger.openMissions.map(({ id }) => id))]);
      return [...ids].map((id) => ledger.mission(id));
    };
    const hasChanged = ({ id, status }: Mission): boolean => before.get(id) !== status;
    // A message ends one wait only, even one that came just before it, so none is missed and none repeats.
    const isNews = ({ announced, missionId }: { announced?: boolean; missionId?: string }): boolean =>
      !announced && (!missionIds || missionId === undefined || missionIds.includes(missionId));

    const event = await waitUntil<z.infer<typeof waitEvent>>(context, timeoutMs, (ledger) =>
      watched(ledger).some(hasChanged) ? 'status' : ledger.unreadFor(name).some(isNews) && 'message',
    );
    const announce = (ledger: Ledger): Ledger => {
      for (const message of ledger.unreadFor(name).filter(isNews)) message.announced = true;
      return ledger;
    };
    const end =
      event && !context.signal.aborted ? await update(context, announce) : await context.store.read();
    const brief = ({ id, status }: Mission): Pick<Mission, 'id' | 'status'> => ({ id, status });
    return {
      ok: true,
      event: event ?? 'timeout',
      timedOut: event === undefined,
      changed: watched(end).filter(hasChanged).map(brief),
      missions: watched(end).slice(0, 100).map(brief),
      unread: end.unreadFor(name).length,
    };
  },
});
