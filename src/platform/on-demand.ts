export interface OnDemand<T> {
  (): Promise<T>;
  /** The same, if anyone has asked for it yet. */
  ifLoaded(): Promise<T> | undefined;
}

/** A part that is made once, when it is first asked for. */
export function onDemand<T>(load: () => Promise<T>): OnDemand<T> {
  let loaded: Promise<T> | undefined;
  return Object.assign(() => (loaded ??= load()), { ifLoaded: () => loaded });
}
