import type { Command } from 'commander';
import { textOrInput } from '../input';
import { AGENT, MISSIONS, operationCommand, type Success, wholeNumber } from '../operation-command';
import type { Screen } from '../terminal/screen';
import { showDrift, syncCommand } from '../terminal/drift';
import { ago } from '../terminal/wording';

export function addAgentCommands(program: Command): void {
  operationCommand(program, 'spawn', {
    summary: "Start a worker in a mission's own worktree, or a reviewer",
    show: showSpawned,
  })
    .argument(...MISSIONS)
    .option(...AGENT)
    .option('--runtime <name>', 'dsh, acp, or manual, which starts nothing and prints a briefing')
    .option('--role <role>', 'worker or reviewer (default: worker)')
    .option('--name <name>', 'its name on the roster')
    .option('--model <model>', 'the model to use')
    .option('--instructions <text>', 'added to its briefing')
    .option('--takeover', 'replace the present one')
    .option('--early', 'start before its dependencies have merged');

  operationCommand(program, 'interrupt', {
    summary: "Stop an agent's turn; its work and conversation stay",
    show(screen, { name, wasRunning, stopped }) {
      if (!wasRunning) screen.done(`${name} was not running.`);
      else if (stopped) {
        screen.done(`${name} has stopped. ${screen.command('send', name, 'Go on.')} wakes it again.`);
      } else {
        screen.warn(
          `${name} was asked to stop, and has not yet. ${screen.command('roster')} shows when it has.`,
        );
      }
    },
  })
    .argument('<to>', "the agent's name")
    .argument('[reason]', 'why, for the history');

  operationCommand(program, 'adopt', {
    summary: 'After a restart, retire the interrupted agents or resume them',
    needsHeading: true,
    show(screen, { resumed, retired }) {
      for (const name of resumed) screen.done(`Resumed ${name}.`);
      for (const name of retired) screen.done(`Retired ${name}.`);
      if (resumed.length + retired.length === 0) screen.line('No interrupted agent has work left.');
    },
  })
    .argument('[mission...]', "only these missions' agents")
    .option('--resume', 'continue their conversations instead of retiring them');
  addMail(program);
}

function addMail(program: Command): void {
  operationCommand(program, 'send', {
    summary: 'Send a message; it wakes an idle agent',
    prepare: async ({ body, ...message }) => ({ ...message, body: (await textOrInput(body)) ?? '' }),
    show: (screen, { to }) =>
      to.length > 0 ? screen.done(`Sent to ${to.join(', ')}.`) : screen.warn('Nobody else is on the roster.'),
  })
    .argument('<to>', 'a name on the roster, "tower" or "all"')
    .argument('<subject>', 'one line')
    .argument('[body]', 'the rest; - reads the standard input')
    .option('--interrupt', "stop the agent's turn, so that it reads this now");

  operationCommand(program, 'inbox', {
    summary: 'Read your unread messages',
    show(screen, { messages, unread }) {
      if (messages.length === 0) screen.line('No unread messages.');
      for (const { from, subject, body, at, settled } of messages) {
        screen.line(
          ['cyan', from],
          ': ',
          ['bold', subject],
          ['dim', `  ${ago(at)}${settled ? ', settled' : ''}`],
        );
        if (body) screen.indented(body);
      }
      if (unread > 0) screen.next(`${unread} more: run ${screen.command('inbox')} again.`);
    },
  })
    .argument('[ids...]', 'only these messages, such as N1')
    .option('-a, --include-read', 'fill up with the latest read ones')
    .option('--limit <count>', 'most messages to show (default: 20)', wholeNumber);

  operationCommand(program, 'wait', {
    summary: 'Wait for a message, or for a mission to change its status',
    show(screen, { changed, unread }) {
      for (const { id, status } of changed) screen.line(['bold', id], ` is ${status}.`);
      if (unread > 0) screen.line(`${unread} unread: ${screen.command('inbox')}`);
      else if (changed.length === 0) screen.line('Nothing has changed.');
    },
  })
    .argument('[missions...]', 'missions to watch (default: all)')
    .option('--timeout-ms <ms>', 'the longest wait, up to 50000', wholeNumber);
}

function showSpawned(
  screen: Screen,
  { name, missionId, worktree, briefing, warnings, drift }: Success<'spawn'>,
): void {
  if (briefing) screen.line(briefing, '\n');
  screen.warnAll(warnings);
  if (drift?.behind) screen.indented(`→ ${syncCommand(screen, drift)}`, 'cyan');
  else if (drift) showDrift(screen, drift);
  screen.done(briefing ? `${missionId} is ready for ${name}.` : `Started ${name} on ${missionId}.`);
  screen.line(['dim', 'worktree  '], worktree.path);
  screen.line(['dim', 'branch    '], worktree.branch);
  if (!briefing) {
    screen.next(
      `${screen.command('roster')} shows what it is doing, and ${screen.command('wait')} returns when there is news.`,
    );
  }
}
