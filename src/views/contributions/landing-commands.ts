import type { MissionContribution } from './contribution';

/** The part of the missions' commands that is about checking and landing. Run `npm run manifest` after a change. */
export const LANDING_COMMANDS = {
  runChecks: {
    title: 'Run Checks',
    icon: 'beaker',
    rowMenu: 'land',
    savesFirst: true,
    applies: ({ isStarted, isBuild }) => isStarted && isBuild,
  },
  rebase: {
    title: 'Rebase',
    icon: 'repo-pull',
    rowMenu: 'land',
    savesFirst: true,
    applies: ({ isStarted, fails }) => isStarted && fails('stale-base'),
  },
  resolveConflicts: {
    title: 'Resolve Conflicts',
    icon: 'wand',
    rowMenu: 'land',
    savesFirst: true,
    applies: ({ isStarted, fails, conflicts, merge, isAtWork }) =>
      isStarted && (merge ? !isAtWork : fails('stale-base') && conflicts.length > 0),
  },
  preflight: {
    title: 'Preflight',
    icon: 'checklist',
    rowMenu: 'land',
    rowButton: true,
    savesFirst: true,
    applies: ({ isStarted }) => isStarted,
  },
  merge: {
    title: 'Merge',
    icon: 'git-merge',
    rowMenu: 'land',
    rowButton: true,
    savesFirst: true,
    applies: ({ is, goesByPullRequest }) => is('completed') && !goesByPullRequest,
  },
  land: {
    title: 'Land: Rebase, Check and Merge',
    buttonTitle: 'Land',
    icon: 'git-pull-request-go-to-changes',
    rowMenu: 'land',
    rowButton: true,
    savesFirst: true,
    applies: ({ is, goesByPullRequest }) => is('completed') && !goesByPullRequest,
  },
  landWithMessage: {
    title: 'Land with Message…',
    rowMenu: 'land',
    savesFirst: true,
    applies: ({ is, isBuild, goesByPullRequest }) => is('completed') && isBuild && !goesByPullRequest,
  },
  landFromHere: {
    title: 'Land Without Switching Branch',
    icon: 'git-pull-request-go-to-changes',
    rowMenu: 'land',
    savesFirst: true,
    applies: ({ is, fails }) => is('completed') && fails('base-wrong-branch'),
  },
  pushBranch: {
    title: 'Push Branch',
    icon: 'repo-push',
    rowMenu: 'land',
    rowButton: true,
    savesFirst: true,
    applies: ({ is, isBuild }) => is('completed') && isBuild,
  },
} satisfies Record<string, MissionContribution>;
