import type { Contribution } from './contribution';
import { inComments, inExplorer, inViewTitle } from './menus';

/** Tower's commands that do not act on one mission. Run `npm run manifest` after a change. */
export const GENERAL_COMMANDS = {
  newMission: { title: 'New Mission…', icon: 'add', menus: [inViewTitle('missions', 'navigation@1')] },
  newMissionHere: { title: 'New Mission for These Files…', menus: [inExplorer('7_modification@90')] },
  newMissionFromBranch: {
    title: 'New Mission from Branch…',
    icon: 'git-branch',
    menus: [inViewTitle('missions', '1_plan@2')],
  },
  planFromGoal: { title: 'Plan from Goal…', icon: 'sparkle', menus: [inViewTitle('missions', '1_plan@1')] },
  runPlan: {
    title: 'Run Plan',
    icon: 'run-all',
    rowButton: true,
    menus: [inViewTitle('missions', 'navigation@2')],
  },
  landAll: {
    title: 'Land All',
    icon: 'git-pull-request-go-to-changes',
    rowButton: true,
    menus: [inViewTitle('missions', 'navigation@3')],
  },
  openBoard: {
    title: 'Open Board',
    icon: 'type-hierarchy',
    menus: [inViewTitle('missions', 'navigation@4')],
  },
  sync: { title: 'Sync', icon: 'sync', rowButton: true, menus: [inViewTitle('missions', '1_plan@3')] },
  openFile: { title: 'Open File', icon: 'go-to-file', rowMenu: 'look', rowButton: true },
  planFinding: { title: 'New Mission from Finding…', icon: 'add', rowMenu: 'land', rowButton: true },
  setFindingStatus: { title: 'Set Finding Status…', icon: 'check', rowMenu: 'land', rowButton: true },
  newFinding: { title: 'New Finding…', icon: 'add', menus: [inViewTitle('findings', 'navigation')] },
  markRead: { title: 'Mark Inbox Read', icon: 'check-all', menus: [inViewTitle('inbox', 'navigation')] },
  resumeAgents: {
    title: 'Resume Interrupted Agents',
    icon: 'debug-continue',
    menus: [inViewTitle('agents', 'navigation@2')],
  },
  answerRequest: {
    title: 'Answer Permission Request…',
    buttonTitle: 'Answer…',
    icon: 'shield',
    rowMenu: 'agents',
    rowButton: true,
  },
  showSpending: { title: 'Show Spending', icon: 'dashboard', menus: [inViewTitle('agents', 'navigation@3')] },
  cleanUp: {
    title: 'Clean Up Closed Missions…',
    icon: 'trash',
    rowButton: true,
    menus: [inViewTitle('missions', '2_maintain@1')],
  },
  doctor: {
    title: 'Doctor',
    buttonTitle: 'Run Doctor',
    icon: 'pulse',
    menus: [inViewTitle('missions', '2_maintain@2')],
  },
  repair: { title: 'Repair' },
  recover: { title: 'Recover State…', icon: 'history' },
  import: { title: 'Import from dsh-tower…' },
  setBase: {
    title: 'Set Base Branch…',
    icon: 'git-branch',
    menus: [inViewTitle('missions', '3_configure@1')],
  },
  configureCommands: {
    title: 'Choose Set-up and Check Commands…',
    buttonTitle: 'Choose Commands…',
    menus: [inViewTitle('missions', '3_configure@2')],
  },
  openConfig: {
    title: 'Open Repository Configuration',
    buttonTitle: 'Open Configuration',
    icon: 'gear',
    menus: [inViewTitle('missions', '3_configure@3')],
  },
  openSettings: { title: 'Open Settings' },
  refresh: { title: 'Refresh', icon: 'refresh', menus: [inViewTitle('missions', '2_maintain@0')] },
  showLog: {
    title: 'Show Log',
    icon: 'output',
    menus: [inViewTitle('missions', '5_help@1', { always: true })],
    needsTrust: false,
  },
  getStarted: {
    title: 'Get Started',
    menus: [inViewTitle('missions', '5_help@2', { always: true })],
    needsTrust: false,
  },
  setUpDsh: { title: 'Set Up DSH', menus: [inViewTitle('missions', '4_agents@1')] },
  connectDsh: { title: 'Connect DSH', menus: [inViewTitle('missions', '4_agents@2')] },
  disconnectDsh: { title: 'Disconnect DSH' },
  copyMcpConfiguration: { title: 'Copy MCP Configuration', menus: [inViewTitle('missions', '4_agents@3')] },
  chooseAcpAgent: { title: 'Choose an Agent…' },
  runUnconfined: { title: 'Run Checks Without the Sandbox…' },
  addComment: {
    title: 'Add Review Comment',
    menus: [inComments('commentThread/context', 'inline@1')],
    enablement: '!commentIsEmpty',
    inPalette: false,
  },
  editComment: {
    title: 'Edit Comment',
    icon: 'edit',
    menus: [inComments('comment/title', 'inline@1', { draftsOnly: true })],
    inPalette: false,
  },
  deleteComment: {
    title: 'Delete Comment',
    icon: 'trash',
    menus: [inComments('comment/title', 'inline@2', { draftsOnly: true })],
    inPalette: false,
  },
  saveComment: {
    title: 'Save Comment',
    menus: [inComments('comment/context', 'inline@1')],
    enablement: '!commentIsEmpty',
    inPalette: false,
  },
  cancelCommentEdit: {
    title: 'Cancel',
    menus: [inComments('comment/context', 'inline@2')],
    inPalette: false,
  },
  showMission: { title: 'Show in Tree', inManifest: false },
  showCheckout: { title: 'Open Source Control', inManifest: false },
  undoFromHere: { title: 'Undo Without Switching Branch', inManifest: false },
  showText: { title: 'Show Text', inManifest: false },
} satisfies Record<string, Contribution>;

export const SCOUT_COMMANDS = {
  openConsole: {
    title: 'Open Console',
    icon: 'telescope',
    menus: [inViewTitle('missions', '1_plan@9', { always: true })],
  },
  pause: { title: 'Pause', icon: 'debug-pause' },
  forceStop: { title: 'Force Stop', icon: 'debug-stop' },
  editProfile: { title: 'Edit Phrases', icon: 'edit' },
} satisfies Record<string, Contribution>;
