import type { UsageUpdate } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { Totals, Usage } from '../runtime';
import { Estimator } from './estimator';

/** In dollars. Sums of prices differ by less than this only through rounding. */
const ROUNDING = 1e-9;

const total = z.object({ totalTokens: z.number() });
const requestUsage = z.object({ usage: total });
/** Beyond `usage`, this counts what side requests spent. */
const usageByModel = z.object({
  _meta: z.object({ quota: z.object({ model_usage: z.array(z.object({ token_count: total })) }) }),
});

export interface MeterOptions {
  /** Where the resumed session's own count stands. */
  totals?: Totals;
  sendsOneSizePerRequest?: boolean;
  /** The agent's figure for a turn is only that of its last request. */
  underreports?: boolean;
  /** A session whose process dies forgets what it has spent since it was last closed. */
  storesTotalsAtClose?: boolean;
}

/**
 * Works out what one session spends. Most agents give their use only when a turn ends, which is too late for a
 * cap. So a turn is estimated as it goes, and the estimate is replaced by the agent's figure where one comes.
 */
export class Meter {
  private readonly estimator: Estimator;
  /** The session's own count, as far as it has been reported from here. */
  private totals: Totals;
  /** This turn's tokens that are still estimates. */
  private estimated = 0;
  /** Once the agent is counted request by request, neither estimates nor its figure for a turn are needed. */
  private isCountedByRequest = false;
  private hasLostRequest = false;

  constructor(
    private readonly report: (usage: Usage) => void,
    private readonly options: MeterOptions = {},
  ) {
    this.estimator = new Estimator(options.sendsOneSizePerRequest);
    this.totals = options.totals ?? { tokens: 0, cost: 0 };
  }

  /** For a new session that takes the place of the one that was to be resumed. */
  startAgain(): void {
    this.totals = { tokens: 0, cost: 0 };
    this.report({ tokens: 0, totals: this.totals });
  }

  /** The use of one request, where an agent puts that in an update's `_meta`. */
  takeRequest(meta: unknown): void {
    const tokens = requestUsage.safeParse(meta).data?.usage.totalTokens;
    if (tokens) this.countRequest(tokens);
  }

  takeTotals({ tokens, cost }: Totals): void {
    this.isCountedByRequest = true;
    const more = tokens - this.totals.tokens;
    // Answers may overtake each other.
    if (more <= 0) return;
    this.totals = { ...this.totals, tokens };
    this.countRequest(more);
    this.takeCost(cost);
  }

  takeSize({ used, cost }: UsageUpdate): void {
    if (cost?.currency === 'USD') this.takeCost(cost.amount);
    if (used > 0) this.estimate(this.estimator.forSize(used));
  }

  takeText(text: string): void {
    this.estimator.noteText(text);
  }

  takeToolResult(): void {
    this.estimate(this.estimator.forToolResult());
  }

  /** A provider bills a request that is cancelled, and the agent never learns for how much. */
  noteCancel(isToolRunning: boolean): void {
    this.hasLostRequest = !isToolRunning || this.options.underreports === true;
  }

  /** A request broke off. Its estimate is taken back only where the agent's own figure includes it. */
  noteDropped(chars: number, isCountedLater = false): void {
    const tokens = this.estimator.forDropped(chars);
    if (isCountedLater) this.estimate(tokens);
    else this.report({ tokens, estimated: tokens });
  }

  endTurn(response: unknown, isWhole: boolean): void {
    const last = this.estimator.forTurnEnd();
    const exact = this.options.underreports || this.isCountedByRequest ? 0 : tokensIn(response);
    // The figure for a turn that was cut short may lack a request, so it never lowers the count.
    if (exact > 0) this.replace(isWhole ? this.estimated : Math.min(this.estimated, exact), exact);
    else this.estimate(last);

    const lost = !isWhole && this.hasLostRequest && this.estimated === 0 ? this.estimator.lastRequest : 0;
    if (lost > 0) this.report({ tokens: lost, estimated: lost });
    this.estimated = 0;
    this.hasLostRequest = false;
  }

  noteClose(): void {
    if (this.options.storesTotalsAtClose) this.report({ tokens: 0, totals: this.totals });
  }

  private estimate(tokens: number): void {
    if (this.isCountedByRequest || tokens === 0) return;
    this.estimated += tokens;
    this.report({ tokens, estimated: tokens });
  }

  private countRequest(tokens: number): void {
    this.isCountedByRequest = true;
    this.estimator.noteRequest(tokens);
    this.replace(this.estimated, tokens);
  }

  /** Takes back so many estimated tokens, and counts the exact ones. */
  private replace(estimated: number, exact: number): void {
    this.estimated -= estimated;
    this.report({ tokens: exact - estimated, ...(estimated > 0 && { estimated: -estimated }) });
  }

  private takeCost(soFar: number): void {
    const before = this.totals.cost;
    // A lower figure means that the agent has begun to count again.
    const cost = soFar < before - ROUNDING ? soFar : Math.max(0, soFar - before);
    this.totals = { ...this.totals, cost: soFar };
    const totals = this.options.storesTotalsAtClose ? undefined : this.totals;
    this.report({ tokens: 0, ...(cost > 0 && { cost }), totals });
  }
}

function tokensIn(response: unknown): number {
  const byModel = usageByModel.safeParse(response).data?._meta.quota.model_usage ?? [];
  return Math.max(
    requestUsage.safeParse(response).data?.usage.totalTokens ?? 0,
    byModel.reduce((sum, { token_count }) => sum + token_count.totalTokens, 0),
  );
}
