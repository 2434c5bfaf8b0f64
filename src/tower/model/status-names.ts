import { phrase, type Phrase } from '../../platform/phrase';
import type { MissionStatus } from './records';

export const STATUS_NAMES: Record<MissionStatus, Phrase> = {
  planned: phrase('planned'),
  active: phrase('active'),
  blocked: phrase('blocked'),
  paused: phrase('paused'),
  completed: phrase('completed'),
  merged: phrase('merged'),
  abandoned: phrase('abandoned'),
};
