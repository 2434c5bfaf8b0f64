import type { Finding, Mission } from '../model/records';
import { assertOpen, isOpen } from '../rules/lifecycle';
import { standingFor } from './attempts';
import type { Ledger } from './ledger';

// A finding follows the mission that was planned to fix it. `missionId` says only where it was noticed.

export function planFinding(finding: Finding, mission: Mission): void {
  assertOpen(mission);
  const { id } = mission;
  finding.plannedAs = id;
  finding.status = 'triaged';
  finding.notes.push(`Planned as ${id}.`);
}

/** Someone's word on a finding outweighs a mission that has closed: the fix may not have worked. */
export function setFindingStatus(ledger: Ledger, finding: Finding, status: Finding['status']): void {
  const mission = finding.plannedAs ? ledger.findMission(finding.plannedAs) : undefined;
  if (mission && !isOpen(mission) && status !== finding.status) finding.plannedAs = null;
  finding.status = status;
}

/** Gives each planned finding the status that its mission calls for. It runs before missions go to the archive. */
export function followPlannedFindings(ledger: Ledger): void {
  const { findings, missions } = ledger.state;
  if (findings.length === 0) return;
  const inState = new Map(missions.map((mission) => [mission.id, mission]));
  for (const finding of findings) {
    let mission = finding.plannedAs ? inState.get(finding.plannedAs) : adoptPlanInNotes(ledger, finding);
    while (mission && !isOpen(mission)) {
      const heir = heirOf(ledger, mission);
      if (!heir) followClosed(ledger, finding, mission);
      const next: string | undefined = heir ?? mission.undoneBy;
      mission = next === undefined ? undefined : ledger.findMission(next);
      if (mission) finding.plannedAs = mission.id;
    }
  }
}

/** The attempt that goes on with the work of an abandoned one. */
function heirOf(ledger: Ledger, { id, status }: Mission): string | undefined {
  return status === 'abandoned' ? standingFor(ledger, id).find((other) => other !== id) : undefined;
}

function followClosed(ledger: Ledger, finding: Finding, { id, status, kind, undoneBy }: Mission): void {
  const change = (from: Finding['status'][], to: Finding['status'], why: string): void => {
    if (!from.includes(finding.status)) return;
    finding.status = to;
    finding.notes.push(why);
    ledger.log(undefined, `finding ${finding.id} is ${to}`);
  };
  if (status === 'abandoned') change(['triaged'], 'open', `${id} was abandoned.`);
  else if (kind === 'survey') change(['triaged'], 'open', `${id} looked into it, and changed nothing.`);
  else if (undoneBy) change(['triaged', 'fixed'], 'open', `${id} was undone. Its work is in ${undoneBy}.`);
  else change(['open', 'triaged'], 'fixed', `Fixed by ${id}.`);
}

/** Earlier releases recorded the mission only in a note. */
function adoptPlanInNotes(ledger: Ledger, finding: Finding): Mission | undefined {
  if (finding.plannedAs !== undefined || finding.status !== 'triaged') return undefined;
  const id = finding.notes.flatMap((note) => /^Planned as (M\d+)\.$/.exec(note)?.[1] ?? []).at(-1);
  const mission = id === undefined ? undefined : ledger.findMission(id);
  if (mission) finding.plannedAs = mission.id;
  return mission;
}
