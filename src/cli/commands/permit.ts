import type { Command } from 'commander';
import { spelledOut } from '../../platform/text';
import { summaryOf } from '../../tower/queries/requests';
import { type Given, operationCommand, type Success } from '../operation-command';
import { showRequest } from '../terminal/requests';
import type { Screen } from '../terminal/screen';

export function addPermitCommand(program: Command): void {
  operationCommand(program, 'permit', {
    summary: "List the workers' permission requests, or answer one",
    show: showPermit,
  })
    .argument('[request]', "the request's id")
    .argument('[answer]', 'once, always or deny')
    .option('--reason <text>', 'why it is denied; the agent is told');
}

export function showPermit(
  screen: Screen,
  { requests, added, warnings }: Success<'permit'>,
  { answer }: Given,
): void {
  if (requests.length === 0) screen.line('No request waits.');
  for (const request of requests) {
    if (typeof answer !== 'string') showRequest(screen, request);
    else {
      screen.done(
        `${/deny/i.test(answer) ? 'Denied' : 'Allowed'} for ${request.agent}: ${summaryOf(request)}`,
      );
    }
  }
  if (added !== undefined) screen.done(`Added to config.json: ${spelledOut(JSON.stringify(added))}`);
  screen.warnAll(warnings);
}
