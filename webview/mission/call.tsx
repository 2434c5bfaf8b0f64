import type { JSX } from 'preact';
import type { Edit, PageCall } from '../../src/views/pages/wire';
import { Icon } from '../shared/controls';
import { FileLink, placeIn, WithPaths } from '../shared/file-links';
import { t } from '../shared/l10n';
import { Markdown } from '../shared/markdown';
import { Link } from './parts';
import { type Folding, Toggle } from './toggle';

/** Until the call is opened. */
const DIFF_LINES = 12;
const DIFF_FILES = 3;

const ICONS: Record<PageCall['tool'], string> = {
  command: 'terminal',
  read: 'file',
  edit: 'edit',
  search: 'search',
  fetch: 'globe',
  tower: 'radio-tower',
  other: 'tools',
};

export function CallEntry({ call, isOpen, onToggle }: Folding & { call: PageCall }): JSX.Element {
  const { tool, title, subject, path, state, status, exitCode, input, prose, edits, output, glimpse } = call;
  // An edit that was not made must not look like one that was.
  const made = state === 'failed' || state === 'unfinished' ? [] : edits;
  const shownEdits = isOpen ? edits : made.slice(0, DIFF_FILES);
  const isDiffCut = made.length > DIFF_FILES || made.some(({ diff }) => linesOf(diff).length > DIFF_LINES);
  const shownOutput = isOpen ? output : glimpse;
  const hasMore =
    isDiffCut || made.length < edits.length || output !== glimpse || Boolean(input) || Boolean(subject);
  const label = (
    <>
      <Icon name={ICONS[tool]} />
      <span
        class={tool === 'command' && subject ? 'screen-reader-only' : path || subject ? 'verb' : 'sentence'}
      >
        {title}
      </span>
      {subject && <span class={isOpen ? 'subject' : 'subject preview'}>{subject}</span>}
    </>
  );
  return (
    <>
      <div class="entry-head">
        {hasMore ? (
          <Toggle isOpen={isOpen} onToggle={onToggle}>
            {label}
          </Toggle>
        ) : (
          <span class="toggle">{label}</span>
        )}
        {path && edits.length <= 1 && <FileName path={path} edit={made[0]} />}
        {status && (
          <span class={`outcome ${state}`}>
            {state === 'running' && <Icon name="loading" spin />}
            {state === 'failed' && <Icon name="error" />}
            {state === 'done' && exitCode === 0 && <Icon name="pass" />}
            {status}
          </span>
        )}
      </div>
      <div class="entry-body">
        {isOpen && input && <p class="prose muted">{input}</p>}
        {prose && (
          <div class="quoted">
            <Markdown text={prose} />
          </div>
        )}
        {shownEdits.map((edit) => (
          <div key={edit.path}>
            {edits.length > 1 && <FileName path={edit.path} edit={edit} />}
            {edit.diff && <Diff lines={linesOf(edit.diff).slice(0, isOpen ? undefined : DIFF_LINES)} />}
          </div>
        ))}
        {isDiffCut && <Link onClick={onToggle}>{isOpen ? t('Show Less') : t('Show the Whole Diff')}</Link>}
        {shownOutput && (
          <pre class={`output ${state}`}>
            <WithPaths text={shownOutput} />
          </pre>
        )}
      </div>
    </>
  );
}

function linesOf(diff: string): string[] {
  return diff.split('\n');
}

function FileName({ path, edit }: { path: string; edit?: Edit }): JSX.Element {
  return (
    <span class="file-name">
      <FileLink place={placeIn(path) && { path }}>{path}</FileLink>{' '}
      {edit && (
        <span class="muted figures">
          +{edit.added} −{edit.removed}
        </span>
      )}
    </span>
  );
}

/** Each line keeps its sign, so colour is not all that tells them apart. */
function Diff({ lines }: { lines: string[] }): JSX.Element {
  return (
    <pre class="diff">
      {lines.map((line, index) => (
        <span
          key={index}
          class={line.startsWith('+') ? 'added' : line.startsWith('-') ? 'removed' : undefined}
        >
          {line}
          {'\n'}
        </span>
      ))}
    </pre>
  );
}
