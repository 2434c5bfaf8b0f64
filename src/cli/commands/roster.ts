import type { Command } from 'commander';
import type { AgentView } from '../../tower/queries/results';
import { presetOf, spendingOf } from '../../tower/queries/spending';
import { operationCommand, type Success } from '../operation-command';
import type { Screen, Span } from '../terminal/screen';
import { explainMarks, spendingCells } from '../terminal/spending';
import { ago } from '../terminal/wording';

export function addRosterCommand(program: Command): void {
  operationCommand(program, 'roster', { summary: 'List the agents', show: showRoster });
}

function showRoster(screen: Screen, { roster }: Success<'roster'>): void {
  if (roster.length === 0) {
    screen.line(`No agents yet. ${screen.command('run')} starts one for each planned mission.`);
    return;
  }
  screen.table(
    ['NAME', 'ROLE', 'MISSION', 'STATE', 'ACTIVE', 'AGENT', 'MODEL', 'TOKENS', 'COST', 'NOTE'],
    roster.map((agent) => {
      const { name, role, missionId, state, lastActivity, model, modelInUse } = agent;
      return [
        [state === 'retired' ? 'dim' : 'bold', name],
        role,
        missionId,
        [state === 'running' ? 'blue' : state === 'interrupted' ? 'yellow' : 'plain', state],
        ago(lastActivity),
        presetOf(agent) ?? '',
        modelInUse ?? model ?? '',
        ...spendingCells(spendingOf([agent])),
        noteOn(agent),
      ];
    }),
  );
  explainMarks(screen, [{ ...spendingOf(roster), costIsPartial: false }]);
  const unconfined = roster.filter(({ sandboxed, state }) => sandboxed === false && state !== 'retired');
  if (unconfined.length > 0) {
    screen.next(`Without a sandbox: ${unconfined.map(({ name }) => name).join(', ')}.`);
  }
  if (roster.some(({ stoppedWithHost }) => stoppedWithHost)) {
    screen.next(`${screen.command('adopt', '--resume')} continues the interrupted conversations.`);
  }
  if (roster.some(({ requests }) => requests)) {
    screen.next(`A person answers with ${screen.command('permit')}.`);
  }
}

function noteOn({ requests: [request] = [], attention, step, stoppedWithHost }: AgentView): Span {
  if (request) return ['yellow', `waits for permission: ${request.summary}`];
  if (stoppedWithHost) return ['yellow', 'stopped when its window or server ended'];
  return attention ? ['yellow', attention.slice(0, 200)] : (step ?? '');
}
