import { type Disposable, Emitter } from '../../platform/events';

/**
 * The missions that this process is landing. Until the base moves, the state says nothing of a landing, though
 * making lockfiles again and running the checks may take minutes.
 */
export class Landings {
  private readonly queues = new Set<{ ids: readonly string[] }>();
  private readonly changes = new Emitter();

  has(id: string): boolean {
    return [...this.queues].some(({ ids }) => ids.includes(id));
  }

  async during<T>(ids: readonly string[], work: () => Promise<T>): Promise<T> {
    const queue = { ids };
    this.queues.add(queue);
    this.changes.emit();
    try {
      return await work();
    } finally {
      this.queues.delete(queue);
      this.changes.emit();
    }
  }

  onChange(listener: () => void): Disposable {
    return this.changes.on(listener);
  }
}
