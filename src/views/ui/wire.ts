/** The messages between any page and its panel. A page's own requests and events travel inside them. */

export type FromPage = { type: 'ready' } | { type: 'request'; id: string; name: string; params?: unknown };

export type ToPage =
  | { type: 'reply'; id: string; result: unknown }
  | { type: 'failure'; id: string; message: string }
  | { type: 'event'; event: unknown };

/** A page declares its requests as an interface of methods, each with at most one parameter. */
export type Requests<Api> = Record<keyof Api, (params: never) => unknown>;
