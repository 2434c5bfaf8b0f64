import * as vscode from 'vscode';

type Item = vscode.QuickPickItem;

/** Stands in for an input box or a quick pick. As in the editor, showing one hides the one before. */
export class Question {
  static open?: Question;
  title?: string;
  prompt?: string;
  placeholder?: string;
  validationMessage?: string;
  value = '';
  canSelectMany = false;
  items: readonly Item[] = [];
  selectedItems: readonly Item[] = [];
  buttons: readonly vscode.QuickInputButton[] = [];
  readonly typed = new vscode.EventEmitter<string>();
  readonly accepted = new vscode.EventEmitter<void>();
  readonly pressed = new vscode.EventEmitter<vscode.QuickInputButton>();
  private readonly hidden = new vscode.EventEmitter<void>();
  readonly onDidChangeValue = this.typed.event;
  readonly onDidAccept = this.accepted.event;
  readonly onDidTriggerButton = this.pressed.event;
  readonly pressedOnItem = new vscode.EventEmitter<{ item: Item }>();
  readonly onDidTriggerItemButton = this.pressedOnItem.event;
  readonly onDidHide = this.hidden.event;

  get text() {
    return [this.title, this.prompt, this.placeholder].filter(Boolean).join(' ');
  }

  show() {
    Question.open?.hide();
    Question.open = this;
  }

  hide() {
    if (Question.open !== this) return;
    Question.open = undefined;
    this.hidden.fire();
  }

  dispose() {
    this.hide();
  }
}

/** A notification, a dialog, or the progress of some work. */
export interface Message {
  kind: 'info' | 'warning' | 'error' | 'progress';
  text: string;
  isModal?: boolean;
  buttons: string[];
  /** Presses a button, or dismisses the message. */
  close(button?: string): void;
}

/** The messages that are on screen, oldest first. */
export const messages = new Set<Message>();

function ask<T>(look: Partial<Question>, answerOf: (question: Question) => T) {
  const question = Object.assign(new Question(), look);
  return new Promise<T | undefined>((resolve) => {
    question.onDidAccept(() => resolve(answerOf(question)));
    question.onDidHide(() => resolve(undefined));
    question.show();
  }).finally(() => question.dispose());
}

function showQuickPick(items: Item[], { title, placeHolder, canPickMany }: vscode.QuickPickOptions = {}) {
  const selectedItems = items.filter(({ picked }) => picked);
  return ask(
    { title, placeholder: placeHolder, canSelectMany: canPickMany, items, selectedItems },
    (asked) => (canPickMany ? asked.selectedItems : asked.selectedItems[0]),
  );
}

function showInputBox({ title, prompt, value = '' }: vscode.InputBoxOptions) {
  return ask({ title, prompt, value }, (asked) => asked.value);
}

function showMessage(kind: Message['kind'], text: string, ...rest) {
  const titleOf = (button): string => button?.title ?? button;
  const hasOptions = typeof titleOf(rest[0]) === 'object';
  const [{ modal, detail }, ...buttons] = hasOptions ? rest : [{}, ...rest];
  return new Promise((resolve) => {
    const message: Message = {
      kind,
      text: detail ? `${text}\n${detail}` : text,
      isModal: modal,
      buttons: buttons.map(titleOf),
      close(pressed) {
        messages.delete(message);
        resolve(buttons.find((button) => titleOf(button) === pressed));
      },
    };
    messages.add(message);
  });
}

async function withProgress({ location, title = '', cancellable }: vscode.ProgressOptions, work) {
  const cancellation = new vscode.CancellationTokenSource();
  const message: Message = {
    kind: 'progress',
    text: title,
    buttons: cancellable ? ['Cancel'] : [],
    close: () => cancellation.cancel(),
  };
  const report = (step) => (message.text = `${title}: ${step.message}`);
  if (location === vscode.ProgressLocation.Notification) messages.add(message);
  try {
    return await work({ report }, cancellation.token);
  } finally {
    messages.delete(message);
  }
}

/** The editor's API can show a prompt, but can neither read nor answer one. So the extension gets these instead. */
export function standInForPrompts() {
  Object.assign(vscode.window, {
    createInputBox: () => new Question(),
    createQuickPick: () => new Question(),
    showQuickPick,
    showInputBox,
    showInformationMessage: showMessage.bind(null, 'info'),
    showWarningMessage: showMessage.bind(null, 'warning'),
    showErrorMessage: showMessage.bind(null, 'error'),
    withProgress,
  });
}
