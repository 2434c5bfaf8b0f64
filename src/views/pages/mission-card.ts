import { printable } from '../../platform/text';
import type { MissionSummary } from '../../tower/queries/overview';
import { spendingOf } from '../../tower/queries/spending';
import { groupOf } from '../missions/groups';
import { amountInBrief, amountSpent, whoSpent } from '../missions/spending';
import {
  attemptNote,
  headline,
  joined,
  lineCounts,
  progress,
  remoteAside,
  statusName,
} from '../missions/wording';
import type { MissionCard } from './wire';

export function missionCard(summary: MissionSummary): MissionCard {
  const { mission, files, conflicts } = summary;
  const { id, title, status, deps, awaited = [] } = mission;
  const spending = spendingOf(summary.agents);
  const said = headline(summary);
  return {
    id,
    title: printable(title),
    status,
    statusName: statusName(status),
    headline: said.toLowerCase() === statusName(status) ? '' : said,
    remote: remoteAside(summary),
    needsYou: groupOf(summary) === 'needs-you',
    figures: joined(attemptNote(mission), progress(mission), lineCounts(files)),
    spent: amountSpent(spending),
    spentInBrief: amountInBrief(spending),
    crew: whoSpent(spending) || [mission.agent, mission.reviewerAgent].filter(Boolean).join(', '),
    deps,
    awaited,
    conflicts,
  };
}
