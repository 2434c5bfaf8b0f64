import type { UsageUpdate } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { Usage } from '../runtime';
import type { Totals } from './presets/preset';

const CHARS_PER_TOKEN = 4;

const total = z.object({ totalTokens: z.number() });
const requestUsage = z.object({ usage: total });
/** Beyond `usage`, this counts what subagents and side requests spent. */
const usageByModel = z.object({
  _meta: z.object({ quota: z.object({ model_usage: z.array(z.object({ token_count: total })) }) }),
});

export interface MeterOptions {
  /** What the session had cost when it was last open. Agents report the cost of a session as a whole. */
  costSoFar?: number;
  sendsOneSizePerRequest?: boolean;
  /** The agent's figure for a turn is only that of its last request. */
  underreports?: boolean;
}

/**
 * Works out what one session spends. Most agents give their use only when a turn ends, which is too late for a
 * cap. So a turn is estimated as it goes, and the estimate is replaced by the agent's figure where one comes.
 */
export class Meter {
  private turn = newTurn();
  private cost: number;
  private tokensInTotals?: number;
  /** Once it counts request by request, its other figures are not needed. */
  private isExact = false;
  /** The context as last seen, and the characters that have been added to it since. */
  private context = { tokens: 0, chars: 0 };

  constructor(
    private readonly report: (usage: Usage) => void,
    private readonly options: MeterOptions = {},
  ) {
    this.cost = options.costSoFar ?? 0;
  }

  /** For a new session that takes the place of the one whose cost was given. */
  startCostAgain(): void {
    this.cost = 0;
  }

  /** The use of one request, where an agent puts that in an update's `_meta`. */
  takeRequest(meta: unknown): void {
    const tokens = requestUsage.safeParse(meta).data?.usage.totalTokens;
    if (!tokens) return;
    this.isExact = true;
    this.context = { tokens, chars: 0 };
    this.replaceEstimate(tokens);
  }

  /** The first totals of a session are where its count starts. */
  takeTotals({ tokens, cost }: Totals): void {
    const before = this.tokensInTotals;
    this.tokensInTotals = Math.max(tokens, before ?? 0);
    this.isExact = true;
    if (before === undefined) this.cost = cost;
    else if (tokens > before) {
      this.context = { tokens: tokens - before, chars: 0 };
      this.replaceEstimate(tokens - before);
    }
    if (cost > this.cost) this.takeCost(cost);
  }

  /** The size of the context is about what one request uses. An agent may send it several times for one. */
  takeSize({ used, cost }: UsageUpdate): void {
    if (cost?.currency === 'USD' && this.tokensInTotals === undefined) this.takeCost(cost.amount);
    if (used === 0) return;
    const { turn } = this;
    const isNewRequest = this.options.sendsOneSizePerRequest === true || turn.lastSize === undefined;
    this.estimate(isNewRequest ? used : used - (turn.lastSize ?? 0));
    this.context = { tokens: used, chars: 0 };
    turn.lastSize = used;
    turn.hasSizes = true;
  }

  takeText(text: string): void {
    this.context.chars += text.length;
  }

  /** A tool's result leads to another request. */
  takeToolResult(): void {
    this.turn.lastSize = undefined;
    if (!this.turn.hasSizes && !this.options.sendsOneSizePerRequest) this.estimateFromText();
  }

  /** A provider bills a request that is cancelled, and the agent never learns for how much. */
  noteCancel(isToolRunning: boolean): void {
    this.turn.hasLostRequest = !isToolRunning || this.options.underreports === true;
  }

  /** A turn that was cut short may have left a request unreported, so its estimate is never lowered. */
  endTurn(response: unknown, isWhole: boolean): void {
    const { turn } = this;
    const reported = this.options.underreports ? 0 : tokensIn(response);
    if (!reported && !turn.hasSizes) this.estimateFromText();
    if (reported && !this.isExact) {
      this.replaceEstimate(reported, isWhole ? 0 : Math.max(0, turn.estimated - reported));
    }
    if (!isWhole && turn.hasLostRequest && turn.estimated === 0 && this.context.tokens > 0) {
      this.report({ tokens: this.context.tokens, estimated: this.context.tokens });
    }
    this.turn = newTurn();
  }

  private estimateFromText(): void {
    this.estimate(this.context.tokens + Math.ceil(this.context.chars / CHARS_PER_TOKEN));
  }

  private estimate(tokens: number): void {
    if (this.isExact || tokens === 0) return;
    this.turn.estimated += tokens;
    this.report({ tokens, estimated: tokens });
  }

  private replaceEstimate(exact: number, kept = 0): void {
    const estimated = kept - this.turn.estimated;
    this.turn.estimated = kept;
    this.report({ tokens: exact + estimated, ...(estimated !== 0 && { estimated }) });
  }

  private takeCost(soFar: number): void {
    // A lower figure means that the agent has begun to count again.
    const cost = soFar < this.cost - Number.EPSILON * 1000 ? soFar : Math.max(0, soFar - this.cost);
    this.cost = soFar;
    if (cost > 0) this.report({ tokens: 0, cost });
  }
}

function newTurn(): { estimated: number; hasSizes: boolean; lastSize?: number; hasLostRequest?: boolean } {
  return { estimated: 0, hasSizes: false };
}

function tokensIn(response: unknown): number {
  const byModel = usageByModel.safeParse(response).data?._meta.quota.model_usage ?? [];
  return Math.max(
    requestUsage.safeParse(response).data?.usage.totalTokens ?? 0,
    byModel.reduce((sum, { token_count }) => sum + token_count.totalTokens, 0),
  );
}
