import type { MissionContribution } from './contribution';

/** The part of the missions' commands that is about attempts. Run `npm run manifest` after a change. */
export const ATTEMPT_COMMANDS = {
  compare: {
    title: 'Compare Side by Side',
    buttonTitle: 'Compare',
    icon: 'git-compare',
    rowMenu: 'look',
    rowButton: true,
    applies: ({ mission, hasWorktree }) => mission.siblings !== undefined || hasWorktree,
  },
  tryAgain: {
    title: 'Try Again with…',
    icon: 'debug-rerun',
    rowMenu: 'agents',
    applies: ({ is, fails, mission }) => !is('merged') && !mission.undoneBy && !fails('other-attempt-landed'),
  },
  choose: {
    title: 'Choose This Attempt',
    icon: 'pinned',
    rowMenu: 'land',
    rowButton: true,
    applies: ({ fails }) => fails('not-chosen'),
  },
} satisfies Record<string, MissionContribution>;
