import { printable } from '../../platform/text';
import type { MissionSummary } from '../../tower/overview';
import { standingOf } from '../missions/standing';
import { headline, joined, lineCounts, progress, statusName } from '../missions/wording';
import type { Glance } from './wire';

export function glanceAt(summary: MissionSummary): Glance {
  const { mission, files, conflicts } = summary;
  const { id, title, status, deps } = mission;
  const said = headline(summary);
  return {
    id,
    title: printable(title),
    status,
    statusName: statusName(status),
    headline: said.toLowerCase() === statusName(status) ? '' : said,
    needsYou: standingOf(summary) === 'needs-you',
    figures: joined(progress(mission), lineCounts(files)),
    deps,
    conflicts,
  };
}
