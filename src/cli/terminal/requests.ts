import { partsOf } from '../../tower/queries/requests';
import type { RequestView } from '../../tower/queries/results';
import type { Screen, Span } from './screen';

const VERBS = { command: ' to run', read: ' to read', write: ' to write', tool: ' to use' };

/** The whole request, and the commands that answer it. A bar marks each line that the agent wrote. */
export function showRequest(screen: Screen, request: RequestView): void {
  const { id, agent, missionId, subject, entry } = request;
  const quoted = partsOf(request).flatMap((part, index) =>
    part
      .split('\n')
      .map((line): Span[] => (subject && index === 0 ? ['  ┃ ', ['bold', line]] : ['  │ ', line])),
  );
  const answers = [
    ['Allow once', 'once'],
    ...(entry === undefined ? [] : [['Always for this repository', 'always'] as const]),
    ['Deny', 'deny'],
  ] as const;
  screen.lines([
    [
      ['yellow', '? '],
      ['bold', agent],
      ` of ${missionId} asks for permission${subject ? VERBS[subject.kind] : ''}:`,
    ],
    ...quoted,
    ...answers.map(([words, answer]) => [`  → ${words}: ${screen.command('permit', id, answer)}`]),
  ]);
}
