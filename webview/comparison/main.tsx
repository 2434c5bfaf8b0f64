import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Column, ComparisonApi, ComparisonPage, PageEvent } from '../../src/views/pages/comparison/wire';
import { Banner, Button, Select } from '../shared/controls';
import { messageOf } from '../shared/errors';
import { Host } from '../shared/host';
import { t } from '../shared/l10n';
import { mount } from '../shared/mount';
import { useLive } from '../shared/use-live';
import { Table } from './table';
import './comparison.css';

const host = new Host<ComparisonApi, PageEvent, Pick<ComparisonPage, 'target'>>();

function Comparison({ page: { target, title, note, columns } }: { page: ComparisonPage }): JSX.Element {
  const [error, setError] = useState<string>();
  useLayoutEffect(() => host.save({ target }), [JSON.stringify(target)]);
  const send = (request: Promise<void>): void => {
    setError(undefined);
    request.catch((failure: unknown) => setError(messageOf(failure)));
  };
  return (
    <>
      <header>
        <h1>{title ?? columns.map(({ id }) => id).join(' ↔ ')}</h1>
        {note && <p class="muted">{note}</p>}
        <DiffChoice
          columns={columns.filter(({ hasWork }) => hasWork)}
          onShow={(toCompare) => send(host.request('diff', { ...target, toCompare }))}
        />
      </header>
      {error && <Banner kind="error">{error}</Banner>}
      <Table
        columns={columns}
        showsTitles={title === undefined}
        run={(name, column) => send(host.request('run', { name, target: column.target }))}
      />
    </>
  );
}

function DiffChoice({
  columns,
  onShow,
}: {
  columns: Column[];
  onShow: (ids: string[]) => void;
}): JSX.Element | null {
  const [wanted, setWanted] = useState<{ from?: string; to?: string }>({});
  const ids = columns.map(({ id }) => id);
  const from = ids.find((id) => id === wanted.from) ?? ids[0];
  const others = ids.filter((id) => id !== from);
  const to = others.find((id) => id === wanted.to) ?? others[0];
  if (from === undefined || to === undefined) return null;
  const optionsOf = (list: string[]): { value: string; label: string }[] =>
    list.map((id) => ({ value: id, label: id }));
  return (
    <div class="diff-choice">
      {ids.length > 2 && (
        <>
          <Select
            label={t('Left side')}
            value={from}
            options={optionsOf(ids)}
            onChange={(id) => setWanted({ from: id, to })}
          />
          <Select
            label={t('Right side')}
            value={to}
            options={optionsOf(others)}
            onChange={(id) => setWanted({ from, to: id })}
          />
        </>
      )}
      <Button secondary icon="diff-multiple" onClick={() => onShow([from, to])}>
        {t('Diff {0} and {1}', from, to)}
      </Button>
    </div>
  );
}

function Page(): JSX.Element {
  const { value: page, error } = useLive({ host, event: 'state', ask: () => host.request('comparison') });
  return <main>{error ? <Banner kind="error">{error}</Banner> : page && <Comparison page={page} />}</main>;
}

mount(<Page />);
