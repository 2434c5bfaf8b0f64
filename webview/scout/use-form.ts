import { useEffect, useState } from 'preact/hooks';
import type { Problem, ScoutConfig } from '../../src/scout/wire';
import { type Draft, host, remember } from './host';
import { parseNumber } from './numbers';

export type Field = keyof ScoutConfig;

const TEXT_FIELDS: string[] = [
  'prompt',
  'provider',
  'model',
  'reasoningEffort',
  'folder',
  'detector',
  'sensitivity',
] satisfies Field[];
const WHOLE_FIELDS: string[] = [
  'concurrency',
  'maxProbes',
  'maxTokens',
  'minOpenings',
  'paragraphWindow',
] satisfies Field[];

export interface Form {
  loaded: boolean;
  text(field: Field): string;
  flag(field: Field): boolean;
  change(fields: Draft): void;
  /** The fields that differ from the user's settings, as the host is to check them. */
  changes: Record<string, unknown>;
  /** The user's settings with those changes. */
  values: Record<string, unknown>;
  problems: Problem[];
  showProblems(problems: Problem[]): void;
}

/** What is not a number goes as typed, so that the host can name the field. */
function valueOf(field: string, typed: string | boolean): unknown {
  if (typeof typed === 'boolean' || TEXT_FIELDS.includes(field)) return typed;
  if (typed.trim() === '') return null;
  return parseNumber(typed, WHOLE_FIELDS.includes(field)) ?? typed;
}

export function useForm(): Form {
  const [settings, setSettings] = useState<Record<string, unknown>>();
  const [draft, setDraft] = useState(host.saved?.form ?? {});
  const [problems, setProblems] = useState<Problem[]>([]);
  const differing = (from: Draft, saved = settings): [string, string | boolean][] =>
    Object.entries(from).filter(([field, typed]) => valueOf(field, typed) !== saved?.[field]);

  useEffect(() => {
    const load = (): void =>
      void host.request('settings').then((saved) => {
        setSettings(saved);
        setDraft((typed) => Object.fromEntries(differing(typed, saved)));
      });
    load();
    return host.onEvent(load);
  }, []);
  useEffect(() => remember({ form: draft }), [draft]);

  const changes = Object.fromEntries(
    differing(draft).map(([field, typed]) => [field, valueOf(field, typed)]),
  );
  const shown = (field: Field): unknown => draft[field] ?? settings?.[field] ?? '';
  return {
    loaded: settings !== undefined,
    text(field) {
      const value = shown(field);
      return typeof value === 'string' ? value : JSON.stringify(value);
    },
    flag: (field) => shown(field) === true,
    change(fields) {
      setDraft((typed) => ({ ...typed, ...fields }));
      setProblems((all) => all.filter(({ field }) => !(field in fields)));
    },
    changes,
    values: { ...settings, ...changes },
    problems,
    showProblems: setProblems,
  };
}
