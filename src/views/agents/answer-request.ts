import * as vscode from 'vscode';
import { CodedError } from '../../platform/errors';
import { EDITOR } from '../../tower/model/callers';
import { inOneLine, partsOf, summaryOf } from '../../tower/queries/requests';
import type { RequestView } from '../../tower/queries/results';
import type { InputOf } from '../../tower/registry';
import type { OpenRepository } from '../repositories/open-repository';
import { repositoriesMeant } from '../repositories/pick';
import type { Repositories } from '../repositories/repositories';
import { tell, tellWarnings } from '../ui/notifications';
import { inert, oneLine } from '../ui/plain-text';
import { withText } from '../ui/questions';
import { targetOf } from '../ui/target';

const { l10n, window } = vscode;

type Reply = Pick<InputOf<'permit'>, 'answer' | 'reason'>;
type Button = vscode.MessageItem & Reply;

// The editor cuts a notification off at 1000 characters.
const FITS_CHARS = 600;

/** It changes nothing, so it need not wait for a new look at the missions as `repository.run` does. */
export async function requestsIn({ tower }: OpenRepository): Promise<RequestView[]> {
  return (await tower.run('permit', {}, EDITOR)).requests;
}

/** Asks in a notification. Closing that answers nothing, and the request goes on waiting. */
export async function notifyOf(repository: OpenRepository, request: RequestView): Promise<void> {
  const line = inOneLine(request);
  const fits = line.length <= FITS_CHARS;
  // Nobody should allow what they could not read to its end.
  const buttons: Button[] = [
    ...(fits ? allowButtons(request) : [{ title: l10n.t('Review…') }]),
    { title: l10n.t('Deny'), answer: 'deny' },
  ];
  const text = `${headingOf(request)} ${inert(fits ? line : `${line.slice(0, FITS_CHARS / 3)}…`)}`;
  const chosen = await window.showWarningMessage(text, ...buttons);
  if (chosen?.answer) await answer(repository, request, { answer: chosen.answer });
  else if (chosen) await review(repository, request);
}

/** The command behind the tree's row, the mission page, the status bar and the palette. */
export async function answerRequest(repositories: Repositories, argument: unknown): Promise<void> {
  const { missionId, requestId } = targetOf(argument);
  const meant = await repositoriesMeant(repositories, argument);
  if (meant.length === 0) return;
  const lists = await Promise.all(
    meant.map(async (repository) =>
      (await requestsIn(repository)).map((request) => ({
        label: request.agent,
        description: meant.length > 1 ? oneLine(repository.name) : undefined,
        detail: oneLine(summaryOf(request)),
        ...{ repository, request },
      })),
    ),
  );
  const items = lists
    .flat()
    .filter(({ request }) => (requestId ?? request.id) === request.id)
    .filter(({ request }) => (missionId ?? request.missionId) === request.missionId);
  if (items.length === 0) {
    tell('info', requestId ? endedText() : l10n.t('No agent waits for permission.'));
    return;
  }
  const chosen =
    items.length === 1
      ? items[0]
      : await window.showQuickPick(items, { placeHolder: l10n.t('Answer which request?') });
  if (chosen) await review(chosen.repository, chosen.request);
}

/** Only a dialog shows a request whole, with its line breaks. */
async function review(repository: OpenRepository, request: RequestView): Promise<void> {
  const explain: Button = { title: l10n.t('Deny with a Reason…'), answer: 'deny' };
  // The signs tell the lines of a command from the words that follow it.
  const parts = partsOf(request).map((part) => part.replaceAll('\n', ' ⏎\n'));
  const chosen = await window.showWarningMessage<Button>(
    headingOf(request),
    { modal: true, detail: inert(parts.join('\n\n')) },
    ...allowButtons(request),
    { title: l10n.t('Deny'), answer: 'deny' },
    explain,
  );
  if (!chosen) return;
  const reply = (reason?: string): Promise<void> =>
    answer(repository, request, { answer: chosen.answer, reason });
  const prompt = l10n.t('What should {0} be told?', request.agent);
  await (chosen === explain
    ? withText(['deny', repository.checkout, request.id], prompt, {}, reply)
    : reply());
}

async function answer(repository: OpenRepository, { id }: RequestView, reply: Reply): Promise<void> {
  try {
    const { warnings = [] } = await repository.run('permit', { request: id, ...reply });
    tellWarnings(warnings, ['openConfig'], { checkout: repository.checkout });
  } catch (error) {
    // An extension cannot take a notification back, so a click may well come too late.
    if (!(error instanceof CodedError && error.code === 'invalid-transition')) throw error;
    tell('info', endedText());
  }
}

function allowButtons({ entry }: RequestView): Button[] {
  const once: Button = { title: l10n.t('Allow Once'), answer: 'once' };
  return entry === undefined
    ? [once]
    : [once, { title: l10n.t('Always for This Repository'), answer: 'always' }];
}

function headingOf({ agent, subject }: RequestView): string {
  if (!subject) return l10n.t('{0} asks for permission.', agent);
  return {
    command: l10n.t('{0} asks for permission to run:', agent),
    read: l10n.t('{0} asks for permission to read:', agent),
    write: l10n.t('{0} asks for permission to write:', agent),
    tool: l10n.t('{0} asks for permission to use:', agent),
  }[subject.kind];
}

function endedText(): string {
  return l10n.t('That request has ended, or was answered elsewhere. Nothing was changed.');
}
