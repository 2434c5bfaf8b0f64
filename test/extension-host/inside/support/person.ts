import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { type CommandName, COMMANDS } from '../../../../src/views/contributions/commands';
import type { Place } from '../../../../src/views/tree/places';
import { eventually } from '../../../support/scratch';
import { messages, Question } from './prompts';
import { running, trees } from './spies';

type Text = string | RegExp;

const holds = (whole: string, text: Text) =>
  typeof text === 'string' ? whole.includes(text) : text.test(whole);
const wordsOf = ({ label, description }: { label: string; description?: string }) =>
  [label, description].filter(Boolean).join(' ');
/** A row that shows its state first tells a screen reader its name first. */
const says = ({ row }: Place, text: Text) => holds(wordsOf(row), text) || holds(row.spoken ?? '', text);

/** Uses the extension as a person would. Each step waits until what it needs is on screen. */
class Person {
  /** The ids of the rows that a test has opened. */
  private readonly expanded = new Set<string>();

  /** Starts a command, as the palette does. It may go on to ask something, so nothing waits for its end. */
  start(name: CommandName, ...args: unknown[]) {
    void vscode.commands.executeCommand(`tower.${name}`, ...args);
  }

  /** Starts a command, and picks the mission that it asks for. */
  async onMission(name: CommandName, missionId: string) {
    this.start(name);
    await this.pick(new RegExp(`^${missionId} `));
  }

  /** Waits for the quick pick or input box whose title, prompt or placeholder has this text. */
  asked(text: Text) {
    return this.sees(`the question ${text}`, () => holds(Question.open?.text ?? '', text) && Question.open);
  }

  async type(question: Text, text: string) {
    const box = await this.asked(question);
    box.value = text;
    box.typed.fire(text);
    return box;
  }

  async answer(question: Text, text: string) {
    (await this.type(question, text)).accepted.fire();
  }

  choice(text: Text) {
    return this.sees(`the choice ${text}`, () =>
      Question.open?.items.find((item) => holds(wordsOf(item), text)),
    );
  }

  /** Takes a choice, or turns its tick on or off where several may be taken. */
  async pick(text: Text) {
    const choice = await this.choice(text);
    const list = Question.open;
    if (list.canSelectMany) {
      list.selectedItems = list.items.filter(
        (item) => list.selectedItems.includes(item) !== (item === choice),
      );
    } else {
      list.selectedItems = [choice];
      list.accepted.fire();
    }
  }

  notification(text: Text) {
    return this.message(text, false);
  }

  /** Presses a button of a notification. */
  async accept(text: Text, button: string) {
    const message = await this.notification(text);
    assert.ok(message.buttons.includes(button), `${message.text} offers ${message.buttons}`);
    message.close(button);
  }

  /** Presses a button of a modal dialog. Every dialog has Cancel. */
  async confirm(text: Text, button: string) {
    const dialog = await this.message(text, true);
    assert.ok([...dialog.buttons, 'Cancel'].includes(button), `${dialog.text} offers ${dialog.buttons}`);
    dialog.close(button);
  }

  /** The first row with this text that no closed row hides. */
  row(text: Text) {
    return this.sees(`the row ${text}`, () => this.rows().find((place) => says(place, text)));
  }

  async expand(text: Text) {
    this.expanded.add((await this.row(text)).id);
  }

  async clickRow(text: Text) {
    const { command, arguments: args = [] } = (await this.row(text)).row.onClick;
    void vscode.commands.executeCommand(command, ...args);
  }

  /** Presses one of a row's buttons. */
  clickOnRow(text: Text, title: string) {
    return this.useRow(text, 'buttons', title);
  }

  contextMenu(text: Text, title: string) {
    return this.useRow(text, 'menu', title);
  }

  /** Waits for the document in front to have this text. */
  reads(text: Text) {
    return this.sees(`a document with ${text}`, () => {
      const document = vscode.window.activeTextEditor?.document;
      return document && holds(document.getText(), text) && document;
    });
  }

  /** Waits for the Output view to have this text. */
  readsOutput(text: Text) {
    return this.sees(`output with ${text}`, () =>
      vscode.workspace.textDocuments.some(
        (document) => document.uri.scheme === 'output' && holds(document.getText(), text),
      ),
    );
  }

  /** Waits until every command has ended. */
  idle() {
    return this.sees('the end of every command', () => running.size === 0);
  }

  /** Backs out of whatever is asked, until every command has ended. Gives the errors that were on screen. */
  async dismissAll() {
    const errors: string[] = [];
    await this.sees('the end of every command', () => {
      const isOver = running.size === 0;
      Question.open?.hide();
      for (const message of messages) {
        if (message.kind === 'error') errors.push(message.text);
        message.close();
      }
      return isOver;
    });
    this.expanded.clear();
    return errors;
  }

  private message(text: Text, isModal: boolean) {
    return this.sees(`the message ${text}`, () =>
      [...messages].find((message) => Boolean(message.isModal) === isModal && holds(message.text, text)),
    );
  }

  private async useRow(text: Text, part: 'buttons' | 'menu', title: string) {
    const offered = ({ row }: Place) => row[part]?.find((name) => COMMANDS[`tower.${name}`].title === title);
    const place = await this.sees(`${title} on the row ${text}`, () =>
      this.rows().find((each) => says(each, text) && offered(each)),
    );
    this.start(offered(place), place);
  }

  private rows() {
    const inSight = ({ below }: Place): Place[] =>
      below.flatMap((place) =>
        place.row.isExpanded || this.expanded.has(place.id) ? [place, ...inSight(place)] : [place],
      );
    // Asking a tree for its rows would make it think that the window had asked.
    return [...trees.values()].flatMap((tree) => inSight(tree['root']));
  }

  private async sees<T>(what: string, probe: () => T) {
    try {
      return await eventually(what, probe);
    } catch (error) {
      const screen = {
        question: Question.open && [Question.open.text, ...Question.open.items.map(wordsOf)],
        messages: [...messages].map(({ text }) => text),
        rows: this.rows().map(({ row }) => wordsOf(row)),
        running: [...running].map(({ id }) => id),
      };
      throw new Error(`${error.message}. On screen: ${JSON.stringify(screen, null, 1)}`, { cause: error });
    }
  }
}

export const person = new Person();
