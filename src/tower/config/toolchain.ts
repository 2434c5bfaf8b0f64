/** What one package manager or build tool needs, for Tower to suggest. */
export interface Toolchain {
  setup?: string[];
  checks?: string[];
  /** Starts the project's dev server on the mission's port. */
  run?: string;
  /** Build caches that are safe to keep between checks. */
  keep?: string[];
  /** For each lockfile, the command that brings it in line with the manifests and upgrades nothing else. */
  regenerate?: Record<string, string>;
}

/** The files at the top of a checkout. */
export interface ProjectFiles {
  names: readonly string[];
  /** Empty for a file that is not there. */
  read(name: string): Promise<string>;
}
