import { join } from 'node:path';
import { readTextIfPresent } from '../../platform/files';
import { render } from '../../platform/phrase';
import { quoted } from '../../platform/text';
import type { Agent, Message, Mission, Worktree } from '../model/records';
import type { Project } from '../runtime/context';
import type { Ledger } from '../store/ledger';
import planner from './prompts/planner.md';
import reviewer from './prompts/reviewer.md';
import worker from './prompts/worker.md';

const UNANSWERED_CHARS = 300_000;
const ROLE_PROMPTS = { worker, reviewer, planner };

/** The shipped prompt, unless the repository's state folder has one of its own. */
export async function rolePrompt(project: Project, role: keyof typeof ROLE_PROMPTS): Promise<string> {
  return (await ownPrompt(project, role)) ?? ROLE_PROMPTS[role];
}

export function ownPrompt(
  { repository }: Project,
  role: keyof typeof ROLE_PROMPTS,
): Promise<string | undefined> {
  return readTextIfPresent(join(repository.stateDir, 'prompts', `${role}.md`));
}

function section(title: string, body: string | null | undefined): string[] {
  return body ? [`## ${title}\n\n${body}`] : [];
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ');
}

function describePorts({ port, ports = 1 }: Worktree): string {
  return `TOWER_PORT: ${port}${ports > 1 ? `, and yours up to ${port + ports - 1}` : ''}`;
}

/** An agent's first message: its mission, and all that has happened to it so far. */
export function briefing(ledger: Ledger, mission: Mission, worktree: Worktree, agent: Agent): string {
  const review = ledger.reviewsOf(mission.id).at(-1);
  const surveys = mission.deps
    .flatMap((id) => ledger.findMission(id) ?? [])
    .filter(({ kind }) => kind === 'survey');
  const facts = [
    `You are ${agent.name}, the ${agent.role} of this ${mission.kind}.`,
    `Worktree: ${worktree.path}`,
    `Branch: ${worktree.branch}, to be merged into ${ledger.baseOf(mission)}`,
    `Scope: ${mission.scope.map(oneLine).join(', ') || 'the whole repository, read only'}`,
    agent.reviewing ? `Commit to review: ${agent.reviewing}` : describePorts(worktree),
  ];
  const bullets = (items: readonly string[]): string => items.map((item) => `- ${oneLine(item)}`).join('\n');
  return [
    `# Mission ${mission.id}: ${oneLine(mission.title)}`,
    facts.join('\n'),
    ...section(
      'Tasks',
      mission.tasks.map(({ text, status }, index) => `${index + 1}. [${status}] ${oneLine(text)}`).join('\n'),
    ),
    ...section('Context', mission.context && quoted(mission.context)),
    ...surveys.flatMap(({ id, report }) => section(`Report of survey ${id}`, report && quoted(report))),
    ...section('Notes', bullets(mission.notes)),
    ...section('Blockers', bullets(mission.blockers.map(({ text }) => render(text)))),
    ...section('Conflicts to resolve, then commit', bullets(mission.resolving ?? [])),
    ...section("The worker's report", mission.report && quoted(mission.report)),
    ...section('Findings of the last review', review && bullets(review.findings.map(describeReviewComment))),
    ...section('From the tower', agent.instructions && quoted(agent.instructions)),
  ].join('\n\n');
}

/**
 * The prompt that wakes an agent. One that may have lost part of its conversation first gets its briefing as it
 * stands now, and the mail of the turns that it did not finish.
 */
export function wakingPrompt(
  ledger: Ledger,
  agent: Agent,
  mail: readonly Message[],
  mayHaveForgotten: boolean,
): string {
  const mission = ledger.mission(agent.missionId);
  if (!mayHaveForgotten || !mission.worktree) return mailPrompt(mail);
  return [
    briefing(ledger, mission, mission.worktree, agent),
    ...section('Messages from before you were stopped', agent.unanswered),
    '# New messages\n\nThe above is a reminder. Your worktree is as you left it.',
    mailPrompt(mail),
  ].join('\n\n');
}

/** Keeps the mail for such a reminder. Earlier mail gives way where there is too much. */
export function keepUnanswered(agent: Agent, mail: readonly Message[]): void {
  const texts = [[agent.unanswered, mailPrompt(mail)].filter(Boolean).join('\n\n'), mailPrompt(mail)];
  agent.unanswered = texts.find(({ length }) => length <= UNANSWERED_CHARS);
}

export function describeReviewComment({
  text,
  file,
  line,
}: {
  text: string;
  file?: string;
  line?: number;
}): string {
  return file ? `${file}${line ? `:${line}` : ''}: ${text}` : text;
}

function mailPrompt(messages: readonly Message[]): string {
  return messages
    .map(({ from, subject, body }) => `Message from ${from}: ${oneLine(subject)}\n\n${quoted(body)}`)
    .join('\n\n');
}
