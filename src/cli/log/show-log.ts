import { sleep, steadyTime } from '../../platform/clock';
import { CodedError } from '../../platform/errors';
import { readConversation } from '../../tower/crew/conversation';
import { transcriptBytes } from '../../tower/crew/transcript';
import type { Agent, MissionRecords } from '../../tower/model/records';
import { isOpen } from '../../tower/rules/lifecycle';
import type { Project } from '../../tower/runtime/context';
import { isRunning, isStoppedWithHost } from '../../tower/store/ledger';
import { handleSignals, log } from '../session';
import { Feed, LAST_WORDS_MS, type Reading } from './feed';
import { jsonPrinter, TextPrinter } from './printer';

export interface LogOptions {
  follow?: boolean;
  agent?: string;
  full?: boolean;
  json?: boolean;
}

/** A look reads the state and the size of each transcript, and starts no process. */
const LOOK_AGAIN_MS = 200;
const RECENT_ITEMS = 100;

/** Prints a mission's conversations. Where things stand is said on the standard error. */
export async function showLog(project: Project, id: string, options: LogOptions): Promise<void> {
  const { follow = false, agent: wanted, full = false, json = false } = options;
  const feed = new Feed(!json);
  const reader = new Reader(project, id, feed);
  const printer = json ? jsonPrinter(process.stdout) : new TextPrinter(process.stdout, full);
  const stop = new AbortController();
  handleSignals(stop, () => stop.abort());
  // The reader has left, as `head` does.
  process.stdout.once('error', () => stop.abort());

  let said: string[] = [];
  for (let isLast = !follow, isFirst = true; ; isFirst = false) {
    const ledger = await project.store.read();
    const record = ledger.record(id);
    const agents = agentsMeant(record, wanted);
    isLast ||= isFirst && !isOpen(record.mission);
    const readings = await reader.read(agents, ledger.state.sequences.message);
    for (const news of feed.take(readings, steadyTime(), isLast)) printer.print(news);

    const isSilent = readings.every(({ items }) => items.length === 0);
    const standing = [
      ...(isSilent ? [whySilent(record, agents, wanted)] : []),
      ...(follow && (isLast || isOpen(record.mission)) ? standingOf(record, agents) : []),
    ];
    for (const line of standing.filter((each) => !said.includes(each))) {
      // Only on a terminal do the two streams share a line.
      if (process.stdout.isTTY) printer.endLine();
      log(line);
    }
    said = standing;
    if (isLast || stop.signal.aborted) break;
    isLast = !isOpen(record.mission);
    await sleep(project.clock, isLast ? LAST_WORDS_MS : LOOK_AGAIN_MS);
  }
  printer.endLine();
}

/** Reads an agent's conversation again only where it may have changed, and only as far back as is new. */
class Reader {
  private readonly known = new Map<string, { stamp: string; reading: Reading }>();

  constructor(
    private readonly project: Project,
    private readonly id: string,
    private readonly feed: Feed,
  ) {}

  read(agents: readonly Agent[], messages: number): Promise<Reading[]> {
    return Promise.all(agents.map((agent) => this.readOne(agent, messages)));
  }

  private async readOne(row: Agent, messages: number): Promise<Reading> {
    const { project, id } = this;
    const [agent, isAtWork] = [row.name, isRunning(row)];
    const stamp = `${await transcriptBytes(project, id, agent)} ${isAtWork} ${messages}`;
    const known = this.known.get(agent);
    if (known?.stamp === stamp) return known.reading;
    for (let most = known ? RECENT_ITEMS : Infinity; ; most *= 4) {
      const { items, hasEarlier } = await readConversation(project, id, agent, most);
      const first = items.find(({ kind }) => kind !== 'message');
      if (hasEarlier && !(first && this.feed.has(agent, first))) continue;
      const reading = { agent, isAtWork, items };
      this.known.set(agent, { stamp, reading });
      return reading;
    }
  }
}

/** All of the mission's agents, unless a name or a role is given. An agent that took over a name shares its transcript. */
function agentsMeant({ mission, roster }: MissionRecords, wanted?: string): Agent[] {
  const all = [...new Map(roster.map((agent) => [agent.name, agent])).values()];
  const word = wanted?.toLowerCase();
  const meant = all.filter(({ name, role }) => [undefined, role, name.toLowerCase()].includes(word));
  if (meant.length > 0 || [undefined, 'worker', 'reviewer'].includes(word)) return meant;
  const choices = ['worker', 'reviewer', ...all.map(({ name }) => name)].join(', ');
  throw new CodedError(
    'invalid-argument',
    `${mission.id} has no agent ${wanted}. Name one of these: ${choices}.`,
  );
}

function whySilent({ mission }: MissionRecords, agents: readonly Agent[], wanted = 'agent'): string {
  const yet = isOpen(mission) ? ' yet' : '';
  if (agents.length === 0) return `No ${wanted} has worked on ${mission.id}${yet}.`;
  return agents.every(({ runtime }) => runtime === 'manual')
    ? `Work on ${mission.id} that is done by hand leaves no transcript.`
    : `Nothing has been said in ${mission.id}${yet}.`;
}

/** What would otherwise leave a follower waiting without knowing why. */
function standingOf({ mission }: MissionRecords, agents: readonly Agent[]): string[] {
  const waits = agents.flatMap((agent) => [
    ...(agent.requests ?? [])
      .filter(({ answer }) => !answer)
      .map(({ title }) => `${agent.name} asks for permission: ${title}. Answer with \`tower permit\`.`),
    ...(agent.attention ? [`${agent.name}: ${agent.attention}`] : []),
    ...(isStoppedWithHost(agent) ? [`${agent.name} has stopped with its host.`] : []),
  ]);
  return [`${mission.id} is ${mission.status}.`, ...waits];
}
