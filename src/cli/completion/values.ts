import { homedir } from 'node:os';
import { type Argument, type Command, Option } from 'commander';
import { AGENT_IDS } from '../../agents/runtime';
import { isRecord } from '../../platform/records';
import { TERMINAL, TOWER_NAME } from '../../tower/model/callers';
import { OPERATION_NAMES } from '../../tower/registry';
import { isOpen } from '../../tower/rules/lifecycle';
import { Tower } from '../../tower/tower';
import { parameterFor } from '../parameter-names';

export interface Suggestion {
  word: string;
  description?: string;
}

/** Where on a command line a value is wanted. */
export interface Place {
  command: Command;
  source: Argument | Option;
  /** The folder after -C. */
  folder?: string;
}

/** Any other command is offered the open missions. */
const FOR_CLOSED_MISSIONS = ['undo', 'teardown'];
const FOR_ALL_MISSIONS = ['status', 'diff', 'log', 'path', 'spending', 'compare', 'finding', 'findings'];

type Lookup = (tower: Tower, command: string) => Promise<Suggestion[]>;

const missions: Lookup = async (tower, command) =>
  (await tower.run('status', { brief: true, limit: 100 }, TERMINAL)).missions
    .filter(
      (each) => FOR_ALL_MISSIONS.includes(command) || isOpen(each) !== FOR_CLOSED_MISSIONS.includes(command),
    )
    .map(({ id, status, title }) => ({ word: id, description: `${status}: ${title}` }));

const agents: Lookup = async (tower) => [
  ...(await tower.run('roster', {}, TERMINAL)).roster
    .filter(({ state }) => state !== 'retired')
    .map(({ name, role, missionId }) => ({ word: name, description: `${role} of ${missionId}` })),
  { word: TOWER_NAME },
];

/** By the name of the argument or option. */
const LOOKUPS: Partial<Record<string, Lookup>> = {
  to: agents,
  as: agents,
  key: async (tower) => (await tower.run('config', {}, TERMINAL)).settings.map(({ key }) => ({ word: key })),
  request: async (tower) =>
    (await tower.run('permit', {}, TERMINAL)).requests.map(({ id, title }) => ({
      word: id,
      description: title,
    })),
  id: async (tower) =>
    (await tower.run('findings', {}, TERMINAL)).findings.map(({ id, title }) => ({
      word: id,
      description: title,
    })),
};

export async function valuesFor({ command, source, folder = '.' }: Place): Promise<Suggestion[] | 'files'> {
  const name = source instanceof Option ? source.attributeName() : source.name();
  // Such as `missions` in `--after <missions...>`.
  const placeholder = source instanceof Option ? (/<(\w+)/.exec(source.flags)?.[1] ?? '') : name;
  const isMission =
    [name, placeholder].some((word) => /^missions?$/.test(word)) ||
    /^(a|another) mission id/.test(source.description);
  const lookup = isMission ? missions : LOOKUPS[name];
  // Outside a repository, or in a broken one, there is simply nothing to offer.
  if (lookup) return lookUp(folder, lookup, command.name()).catch(() => []);
  if (/^(file|folder|path|glob|command)s?$/.test(placeholder)) return 'files';
  return (source.argChoices ?? (await choicesOf(command.name(), name))).map((word) => ({ word }));
}

async function lookUp(folder: string, lookup: Lookup, command: string): Promise<Suggestion[]> {
  // The shell has not expanded the words yet.
  const tower = await Tower.open(folder.replace(/^~(?=[\\/]|$)/, homedir));
  return lookup(tower, command).finally(() => tower.dispose());
}

async function choicesOf(command: string, name: string): Promise<readonly string[]> {
  if (name === 'operation') return OPERATION_NAMES;
  if (name === 'reviewerAgent' || (name === 'agent' && command !== 'log')) return AGENT_IDS;
  const operation = OPERATION_NAMES.find((each) => each === command);
  if (!operation) return [];
  const { describeTool } = await import('../../tower/tools');
  const { properties } = (await describeTool(operation)).inputSchema;
  const schema = isRecord(properties) ? properties[parameterFor(name)] : undefined;
  return isRecord(schema) && Array.isArray(schema.enum) ? schema.enum.map(String) : [];
}
