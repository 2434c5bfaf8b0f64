const KiB = 1024;
const MiB = 1024 * KiB;

export const LIMITS = {
  requestBytes: 4 * MiB,
  jsonDepth: 64,
  missionsPerPlan: 500,
  attempts: 8,
  listItems: 200,
  lineChars: 300,
  textBytes: 256 * KiB,
  reasoningBytes: 16 * MiB,
  pathsPerCall: 1000,
  unreadMessages: 1000,
  unreadBytes: 8 * MiB,
  stateBytes: 32 * MiB,
  yamlTokens: 500_000,
  yamlItems: 10_000,
  yamlKeys: 1000,
  yamlAliases: 5000,
} as const;

export function inMiB(bytes: number): string {
  return `${bytes / MiB} MiB`;
}

/** Whether parsed JSON nests deeper than the limit. It stops there, so no input overflows the stack. */
export function nestsTooDeep(value: unknown, allowed: number = LIMITS.jsonDepth): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return allowed === 0 || Object.values(value).some((child) => nestsTooDeep(child, allowed - 1));
}
