import Module from 'node:module';
import { join } from 'node:path';
import { contributes } from '../../../package.json';
import { BarePanel } from './bare-panel';

const NO_SUBSCRIPTION = { dispose() {} };
const never = () => NO_SUBSCRIPTION;
const DEFAULTS = Object.fromEntries(
  [contributes.configuration]
    .flat()
    .flatMap(({ properties }) => Object.entries(properties))
    .map(([key, schema]) => [key, schema.default]),
);

/** The state of the editor that the stand-in reads and writes. A test sets it up, and looks at it. */
export const editorState = {
  folders: [] as string[],
  settings: {} as Record<string, unknown>,
  panels: new Map<string, BarePanel>(),
  statusItems: [] as { text: string; isShown: boolean }[],
  /** The prompts of the input boxes that were shown. None is ever answered. */
  prompts: [] as string[],
  /** Gives the label to choose in a quick pick, or the button to press in a dialog. */
  choose: (() => undefined) as (question: string) => string | undefined,
  runCommand: (async () => undefined) as (id: string, ...args: unknown[]) => Promise<unknown>,
};

function getConfiguration(section: string) {
  const { settings } = editorState;
  return {
    get: (key: string) => settings[`${section}.${key}`] ?? DEFAULTS[`${section}.${key}`],
    inspect: (key: string) => ({
      defaultValue: DEFAULTS[`${section}.${key}`],
      globalValue: settings[`${section}.${key}`],
    }),
    update: async (key: string, value: unknown) => void (settings[`${section}.${key}`] = value),
  };
}

async function showMessage(text: string, options?: { modal?: boolean }) {
  return options?.modal ? editorState.choose(text) : undefined;
}

const window = {
  createWebviewPanel(type: string, title: string) {
    return editorState.panels.set(type, new BarePanel(title)).get(type);
  },
  createStatusBarItem() {
    const item = {
      text: '',
      isShown: false,
      show: () => (item.isShown = true),
      hide: () => (item.isShown = false),
      dispose: () => item.hide(),
    };
    editorState.statusItems.push(item);
    return item;
  },
  createInputBox() {
    const events = { onDidChangeValue: never, onDidAccept: never, onDidHide: never };
    const box = { ...events, prompt: '', show: () => editorState.prompts.push(box.prompt) };
    return box;
  },
  async showQuickPick(items: { label: string }[], { placeHolder }) {
    const wanted = editorState.choose(placeHolder);
    return items.find(({ label }) => label.endsWith(wanted));
  },
  showInformationMessage: showMessage,
  showWarningMessage: showMessage,
  showErrorMessage: showMessage,
  withProgress: (_options, work) => work({ report() {} }, { onCancellationRequested: never }),
  onDidChangeWindowState: never,
  tabGroups: { all: [] },
};

/** As much of the `vscode` module as the panels and their commands use. */
const vscode = {
  window,
  workspace: {
    isTrusted: true,
    textDocuments: [],
    get workspaceFolders() {
      return editorState.folders.map((fsPath) => ({ uri: { fsPath } }));
    },
    getConfiguration,
    onDidChangeConfiguration: never,
    onDidChangeWorkspaceFolders: never,
    onDidGrantWorkspaceTrust: never,
    onDidSaveTextDocument: never,
  },
  commands: { executeCommand: (id: string, ...args: unknown[]) => editorState.runCommand(id, ...args) },
  l10n: {
    t: (text: string, ...args: unknown[]) =>
      text.replace(/\{(\d+)\}/g, (whole, at) => String(args[at] ?? whole)),
  },
  Range: class {
    constructor(readonly line: number) {}
  },
  Uri: {
    file: (fsPath: string) => ({ fsPath }),
    from: (parts: object) => parts,
    joinPath: ({ fsPath }, ...parts: string[]) => ({ fsPath: join(fsPath, ...parts) }),
  },
  Disposable: class {
    constructor(readonly dispose: () => void) {}
  },
  ThemeColor: class {},
  ConfigurationTarget: {},
  ProgressLocation: {},
  StatusBarAlignment: {},
  ViewColumn: {},
};

// Importing this file first is what lets `src/views` load outside an editor.
const { require: load } = Module.prototype;
Module.prototype.require = function (id: string) {
  return id === 'vscode' ? vscode : load.call(this, id);
} as typeof load;
