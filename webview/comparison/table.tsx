import type { ComponentChildren, JSX } from 'preact';
import type { Column, Verdict } from '../../src/views/pages/comparison/wire';
import { Button, Icon } from '../shared/controls';
import { t } from '../shared/l10n';
import { Markdown } from '../shared/markdown';
import { Status } from '../shared/status';

const ICONS = { passed: 'check', waiting: 'circle-large-outline', failed: 'error' };

interface TableProps {
  columns: Column[];
  showsTitles: boolean;
  run: (command: string, column: Column) => void;
}

/** A column for each mission. A row that is empty for all of them is left out. */
export function Table({ columns, showsTitles, run }: TableProps): JSX.Element {
  const rows: [label: string, cellOf: (column: Column) => ComponentChildren][] = [
    [t('Agent'), ({ crew }) => crew],
    [
      t('Gates'),
      ({ gates }) => gates.length > 0 && gates.map((gate) => <Outcome key={gate.title} {...gate} />),
    ],
    [t('Checks'), ({ checks }) => checks && <Outcome {...checks} />],
    [t('Review'), ({ review }) => review && <Outcome {...review} />],
    [t('Changes'), ({ changes }) => changes],
    [t('Cost'), ({ spent }) => spent],
    [t('Time'), ({ time }) => time],
    [t('Next'), (column) => column.actions.length > 0 && <Actions column={column} run={run} />],
    [t('Report'), ({ report }) => report && <Markdown text={report} />],
  ];
  const filled = rows
    .map(([label, cellOf]) => ({ label, cells: columns.map(cellOf) }))
    .filter(({ cells }) => cells.some(Boolean));
  return (
    <div class="scroller" role="region" aria-label={t('Comparison')} tabIndex={0}>
      <table style={{ '--columns': columns.length }}>
        <thead>
          <tr>
            <td />
            {columns.map((column) => (
              <th key={column.id} scope="col">
                <button
                  type="button"
                  class="link"
                  title={t('Open Mission')}
                  onClick={() => run('openMission', column)}
                >
                  {showsTitles ? `${column.id} ${column.title}` : column.id}
                </button>
                <div class="standing">
                  <Status {...column} />
                  {column.standing && <span class="muted">· {column.standing}</span>}
                </div>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {filled.map(({ label, cells }) => (
            <tr key={label}>
              <th scope="row" class="section-title">
                {label}
              </th>
              {columns.map(({ id }, at) => (
                <td key={id}>{cells[at] ? cells[at] : <span class="muted">–</span>}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Outcome({ state, title, details }: Verdict): JSX.Element {
  return (
    <div class={`outcome ${state}`}>
      <Icon name={ICONS[state]} />
      <span>{title}</span>
      {details.map((detail, index) => (
        <span key={index} class="detail muted">
          {detail}
        </span>
      ))}
    </div>
  );
}

function Actions({ column, run }: { column: Column; run: TableProps['run'] }): JSX.Element {
  return (
    <div class="actions" role="group" aria-label={column.id}>
      {column.actions.map(({ name, title, icon }, index) => (
        <Button
          key={name}
          icon={icon}
          secondary={index > 0 || column.status !== 'completed'}
          onClick={() => run(name, column)}
        >
          {title}
        </Button>
      ))}
    </div>
  );
}
