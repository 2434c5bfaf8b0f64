import type { Agent, Context } from '../dsh';

/** Puts a question to the user in DSH's page, one at a time in each conversation. */
export class Questions {
  private readonly open = new Map<string, AbortController>();

  constructor(private readonly context: Context) {
    context.effect(() => () => this.open.forEach((question) => question.abort()));
  }

  /** The chosen label. Undefined where the question was dismissed or withdrawn, or this DSH cannot ask. */
  async ask(agent: Agent, question: string, labels: string[]): Promise<string | undefined> {
    this.withdraw(agent);
    const asking = new AbortController();
    this.open.set(agent.id, asking);
    const questions = [
      { id: 'tower', header: 'Tower', question, options: labels.map((label) => ({ label })) },
    ];
    const reply = await this.context
      .get('userQuestions')
      ?.ask({ agent, questions, signal: asking.signal })
      .catch(() => undefined);
    return reply?.answers[0]?.selected[0];
  }

  withdraw(agent: Agent): void {
    this.open.get(agent.id)?.abort();
    this.open.delete(agent.id);
  }
}
