import type { Action, Reply, ScoutState } from '../../scout/wire';

export interface ConsoleApi {
  state(): ScoutState;
  dispatch(action: Action): Reply;
  /** The user's settings as written, wrong ones too, so that the form can show them. */
  settings(): Record<string, unknown>;
  /** In the folder that the form names. */
  editProfile(folder: string): void;
  setUpDsh(): void;
}

export type ConsoleEvent = 'settings-changed' | 'dsh-set-up';
