import * as z from 'zod';
import { isForgeToken } from '../platform/environment';
import { messageOf } from '../platform/errors';
import { phrase } from '../platform/phrase';
import { step, type Step } from '../platform/remedy';
import { printable } from '../platform/text';
import { type ForgeAddress, SET_URL } from './address';
import { ForgeError } from './forge';
import { signInSteps } from './tokens';

/** A reply that is not a success. */
export interface Rejection {
  status: number;
  headers: Headers;
  /** The forge's own words, on one line. Empty where it gave none. */
  said: string;
}

/** Keeps the reply, for an adapter to which it means something more exact. */
export class RejectedError extends ForgeError {
  /** Called where Tower can do without the answer, so that it does not count against the token. */
  onTolerated?: () => void;

  constructor(
    readonly reply: Rejection,
    code: ConstructorParameters<typeof ForgeError>[0],
    detail: string,
    steps: readonly Step[],
  ) {
    super(code, detail, { steps });
  }
}

const MAX_SAID_CHARS = 400;
/** What GitHub asks for where a reply names no time. */
const DEFAULT_WAIT_MS = 60_000;
const MAX_WAIT_MS = 60 * 60_000;

const TRY_LATER = step('Check your connection and whether the forge is up, then try again.');

const errorBody = z.object({
  message: z.string().catch(''),
  errors: z
    .array(
      z.union([
        z.string(),
        z.object({ message: z.string() }).transform(({ message }) => message),
        z.object({ field: z.string(), code: z.string() }).transform(({ field, code }) => `${field} ${code}`),
      ]),
    )
    .catch([]),
});

export function saidIn(body: unknown): string {
  const { message, errors } = errorBody.safeParse(body).data ?? { message: '', errors: [] };
  const words = [message, ...errors].filter(Boolean).join(': ');
  return printable(words).replace(/\s+/g, ' ').trim().slice(0, MAX_SAID_CHARS);
}

/** For `catch`: gives `value` for a reply with one of these statuses, and passes on every other failure. */
export function onStatus<T>(statuses: number[], value: T): (error: unknown) => T {
  return (error) => {
    if (!(error instanceof RejectedError) || !statuses.includes(error.reply.status)) throw error;
    error.onTolerated?.();
    return value;
  };
}

/** How long a reply asks Tower to stay away. Times count from the reply's date, as this clock may be wrong. */
export function waitAskedBy({ status, headers, said }: Rejection): number | undefined {
  const isSpent = headers.get('x-ratelimit-remaining') === '0';
  const retryAfter = headers.get('retry-after');
  const isLimit = status === 429 || (status === 403 && (retryAfter !== null || /rate limit/i.test(said)));
  if (!isLimit && !isSpent) return undefined;
  const now = dateOf(headers);
  const waits = [
    retryAfter && (/^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - now),
    isSpent && Number(headers.get('x-ratelimit-reset') ?? NaN) * 1000 - now,
  ].filter((wait): wait is number => Number.isFinite(wait));
  return Math.min(Math.max(...(waits.length > 0 ? waits : [DEFAULT_WAIT_MS]), 1000), MAX_WAIT_MS);
}

/** When the forge made a reply, by its own clock. */
export function dateOf(headers: Headers): number {
  return Date.parse(headers.get('date') ?? '') || Date.now();
}

export function rateLimited({ web }: ForgeAddress, retryAfterMs: number): ForgeError {
  const seconds = Math.ceil(retryAfterMs / 1000);
  const wait =
    seconds > 120
      ? phrase('Try again in {0} minutes.', Math.ceil(seconds / 60))
      : phrase('Try again in {0} s.', seconds);
  return new ForgeError('forge-rate-limited', `The rate limit of ${web} is reached.`, {
    retryAfterMs,
    steps: [step(wait)],
  });
}

export function rejected(address: ForgeAddress, tokenSource: string, reply: Rejection): RejectedError {
  const { web, owner, repo } = address;
  const { status, headers } = reply;
  const token = `the token from ${tokenSource}`;
  // A command that ends at once remembers no refusal, and would take the same variable again.
  const unset = isForgeToken(tokenSource)
    ? [step(phrase('{0} comes before other sign-ins. To use one of those, unset it.', tokenSource))]
    : [];
  const error = (
    code: ConstructorParameters<typeof ForgeError>[0],
    cause: string,
    steps: Step[],
  ): RejectedError => new RejectedError(reply, code, cause + quoting(reply), steps);

  if (status < 400) {
    return error(
      'forge-unknown',
      `${web} redirects the request (${status}), and a token follows no redirect.`,
      [step('If the repository has moved, correct the address with `git remote set-url`.'), SET_URL],
    );
  }
  if (status === 401) {
    return error('forge-sign-in', `${web} does not accept ${token}, which may have expired.`, [
      ...signInSteps(address),
      ...unset,
    ]);
  }
  if (status === 403 && headers.get('x-github-sso')?.startsWith('required')) {
    return error('forge-sign-in', `${owner} requires single sign-on for ${token}.`, [
      step(phrase('Authorize the token for the organization at {0}.', `${web}/orgs/${owner}/sso`)),
      ...unset,
    ]);
  }
  if (status === 403 && /scope|not accessible by|access restrictions/i.test(reply.said)) {
    return error('forge-sign-in', `On ${owner}/${repo}, ${token} lacks a right.`, [
      rightsStep(address),
      ...signInSteps(address),
      ...unset,
    ]);
  }
  if (status === 404) {
    const cause = `${web} does not find that in ${owner}/${repo}, or hides a private repository from ${token}.`;
    return error('forge-refused', cause, [
      step("Check the remote's address, and that the token's account can open the repository."),
      rightsStep(address),
      ...(address.isFromSettings
        ? [step("Check forge.kind and forge.url too. The address is the forge's own, not a repository's.")]
        : []),
    ]);
  }
  if (status >= 500 || status === 408) {
    return error('forge-unavailable', `${web} answers with a fault of its own (${status}).`, [TRY_LATER]);
  }
  return error('forge-refused', `${web} refuses the request (${status}).`, [
    step("Deal with that on the forge, or ask the repository's owner. Then try again."),
  ]);
}

/** For `catch` on a merge. Both forges give a reason only in words, so the step is chosen by those. */
export function mergeRefused(number: number): (error: unknown) => never {
  const steps: [RegExp, Step][] = [
    [
      /head (out of date|branch was modified)/i,
      step('The pull request has a newer commit. Look at it, then merge again.'),
    ],
    [
      /merge style|(merges|merge commits) are not allowed|can't be rebased/i,
      step('Set merge.strategy to a method that the repository allows.', 'config', { key: 'merge.strategy' }),
    ],
    [
      /try again|not mergeable|conflict|out of date|behind/i,
      step(
        'The forge is still testing the merge, or the base has moved. Try again, and rebase if it conflicts.',
      ),
    ],
  ];
  return (error) => {
    if (!(error instanceof RejectedError) || ![405, 409, 422].includes(error.reply.status)) throw error;
    const next =
      steps.find(([words]) => words.test(error.reply.said))?.[1] ??
      step("See on the pull request's page which checks, reviews or rights its base requires.");
    const detail = `The forge does not merge pull request #${number}.${quoting(error.reply)}`;
    throw new ForgeError('forge-refused', detail, { steps: [next] });
  };
}

export function unreachable({ web }: ForgeAddress, error: unknown): ForgeError {
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  const reason = messageOf(cause) || String((cause as NodeJS.ErrnoException).code);
  const trust = step('If its certificate is from your own authority, name that in NODE_EXTRA_CA_CERTS.');
  return new ForgeError('forge-unavailable', `Tower got no answer from ${web}: ${reason.trim()}.`, {
    steps: [/certificate/i.test(reason) ? trust : TRY_LATER],
  });
}

export function garbled({ web, kind }: ForgeAddress, fault: string): ForgeError {
  const detail = `${web} does not answer as ${kind === 'github' ? 'GitHub' : 'Gitea'} does: ${fault}.`;
  return new ForgeError('forge-unavailable', detail, {
    steps: [step('Check forge.kind and forge.url, and whether a proxy or a sign-in page is in the way.')],
  });
}

function rightsStep({ kind }: ForgeAddress): Step {
  return kind === 'github'
    ? step('The token needs the scope `repo`.')
    : step('The token needs the scope `write:repository`, for private repositories too.');
}

function quoting({ said }: Rejection): string {
  return said && ` It says: "${said.replace(/\.$/, '')}".`;
}
