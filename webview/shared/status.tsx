import type { JSX } from 'preact';
import type { MissionCard, MissionStatus } from '../../src/views/pages/wire';
import { Icon } from './controls';
import './status.css';

const ICONS: Record<MissionStatus, string> = {
  planned: 'circle-large-outline',
  active: 'play-circle',
  blocked: 'error',
  paused: 'debug-pause',
  completed: 'pass',
  merged: 'git-merge',
  abandoned: 'circle-slash',
};

/** A status as a shape, a colour and a word, so that any one of them is enough. */
export function Status({ status, statusName }: Pick<MissionCard, 'status' | 'statusName'>): JSX.Element {
  return (
    <span class="status" data-status={status}>
      <Icon name={ICONS[status]} />
      {statusName}
    </span>
  );
}
