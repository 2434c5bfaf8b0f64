/** What a program in the sandbox may do with files. It may read all that is not hidden. Paths are absolute. */
export interface Confinement {
  writable: string[];
  /** Places inside the writable ones that stay as they are. */
  readOnly: string[];
  hidden: string[];
  unixSockets?: boolean;
}
