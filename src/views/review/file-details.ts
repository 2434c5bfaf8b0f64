import { l10n } from 'vscode';
import { spelledOut } from '../../platform/text';
import type { History } from '../../tower/git/history';
import { factsOfStored, factsOnDisk, type FileFacts, type TextFacts } from './file-facts';

/** A file in words, a fact to a line. The diff of two of these shows what a diff of their texts cannot. */
export async function detailsOf(
  history: History,
  { path, commit }: { path: string; commit?: string },
  fileOnDisk?: string,
): Promise<string> {
  const entry = commit && (await history.entries(commit, [path])).get(path);
  const facts = entry
    ? (await factsOfStored(history, [entry]))(entry)
    : !commit && fileOnDisk && (await factsOnDisk(fileOnDisk));
  return facts ? describeFile(path, facts) : '';
}

function describeFile(path: string, facts: FileFacts): string {
  const { kind, isExecutable, size, object, target, text } = facts;
  const lines = [
    kindName(facts),
    l10n.t('Path: {0}', spelledOut(path)),
    target !== undefined && l10n.t('Points to: {0}', spelledOut(target)),
    size !== undefined && (isExecutable ? l10n.t('Executable: yes') : l10n.t('Executable: no')),
    size !== undefined && l10n.t('Bytes: {0}', size.toLocaleString('en')),
    ...(text && size ? describeText(text) : []),
    object && (kind === 'submodule' ? l10n.t('Commit: {0}', object) : l10n.t('Git object: {0}', object)),
    !object && l10n.t('Not committed'),
  ];
  return lines.filter(Boolean).join('\n');
}

function describeText({ encoding, endings, spaces }: TextFacts): string[] {
  return [
    encoding === 'other' ? l10n.t('Encoding: not UTF-8') : l10n.t('Encoding: {0}', encoding),
    ...(endings ? [l10n.t('Line endings: {0}', endings)] : []),
    l10n.t('Spaces and tabs at the start and end of lines: {0}', spaces),
  ];
}

function kindName({ kind, size, text }: FileFacts): string {
  if (size === 0) return l10n.t('Empty file');
  if (text?.isLfsPointer) return l10n.t('Git LFS file, of which only the pointer is shown');
  return {
    text: l10n.t('Text file'),
    binary: l10n.t('Binary file'),
    large: l10n.t('File too large to show'),
    symlink: l10n.t('Symbolic link'),
    submodule: l10n.t('Submodule'),
    folder: l10n.t('Folder, or submodule with changes'),
    unreadable: l10n.t('File that cannot be read'),
  }[kind];
}
