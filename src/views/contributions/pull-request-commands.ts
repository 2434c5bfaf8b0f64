import type { MissionContribution } from './contribution';

/** The part of the missions' commands that is about pull requests. Run `npm run manifest` after a change. */
export const PULL_REQUEST_COMMANDS = {
  openPullRequest: {
    title: 'Open Pull Request',
    icon: 'link-external',
    rowMenu: 'look',
    rowButton: true,
    applies: ({ mission }) => mission.pullRequest !== undefined,
  },
  createPullRequest: {
    title: 'Create Pull Request',
    icon: 'git-pull-request-create',
    rowMenu: 'land',
    rowButton: true,
    savesFirst: true,
    applies: ({ is, isBuild, mission }) => is('completed') && isBuild && !mission.pullRequest,
  },
  updatePullRequest: {
    title: 'Update Pull Request',
    icon: 'repo-push',
    rowMenu: 'land',
    rowButton: true,
    savesFirst: true,
    applies: ({ is, mission }) => is('completed') && mission.pullRequest?.state === 'open',
  },
  mergePullRequest: {
    title: 'Merge Pull Request…',
    icon: 'git-merge',
    rowMenu: 'land',
    rowButton: true,
    savesFirst: true,
    applies: ({ is, mission }) => is('completed') && mission.pullRequest?.state === 'open',
  },
  createNewPullRequest: {
    title: 'Create New Pull Request',
    icon: 'git-pull-request-create',
    rowMenu: 'land',
    savesFirst: true,
    applies: ({ is, mission: { pullRequest } }) =>
      is('completed') && !!pullRequest && pullRequest.state !== 'open',
  },
  forgetPullRequest: {
    title: 'Forget Pull Request',
    rowMenu: 'end',
    applies: ({ isOpen, mission }) => isOpen && mission.pullRequest !== undefined,
  },
} satisfies Record<string, MissionContribution>;
