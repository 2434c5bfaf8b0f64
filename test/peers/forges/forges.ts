// Two forges on loopback behind one interface: a real Gitea, and a stand-in for GitHub.
// Each has one private repository, team/project, that is empty until a test pushes `main` to it.

export { startGitea } from './gitea';
export { type GitHubStandIn, startGitHub } from './github';
export type { TestForge } from './test-forge';
