const KiB = 1024;
const MiB = 1024 * KiB;

export const LIMITS = {
  requestBytes: 4 * MiB,
  jsonDepth: 64,
  missionsPerPlan: 500,
  listItems: 200,
  lineChars: 300,
  textBytes: 256 * KiB,
  reasoningBytes: 16 * MiB,
} as const;

/** Whether parsed JSON nests deeper than the limit. It stops there, so no input overflows the stack. */
export function nestsTooDeep(value: unknown, allowed: number = LIMITS.jsonDepth): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return allowed === 0 || Object.values(value).some((child) => nestsTooDeep(child, allowed - 1));
}
