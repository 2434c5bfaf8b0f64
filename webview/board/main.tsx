import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Board, BoardApi, MissionCard, PageEvent, Target } from '../../src/views/pages/wire';
import { useLive } from '../shared/use-live';
import { Banner, Button, Checkbox, Icon, QuietButton, TextField } from '../shared/controls';
import { Host } from '../shared/host';
import { formatNumber, t } from '../shared/l10n';
import { mount } from '../shared/mount';
import { moveAmongCards } from './arrow-keys';
import { Graph } from './graph';
import { type Cluster, clustersOf } from './layout';
import './board.css';

interface View {
  filter: string;
  showsClosed: boolean;
  zoom: number;
}

const ZOOM = { least: 40, most: 140, step: 20 };

const host = new Host<BoardApi, PageEvent, { target: Target; view: View }>();

const isOpen = ({ status }: MissionCard): boolean => status !== 'merged' && status !== 'abandoned';

/** The missions that match, each with those that it waits for or conflicts with. */
function chosenBy({ filter, showsClosed }: View, missions: MissionCard[]): MissionCard[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  const listed = missions.filter((mission) => showsClosed || isOpen(mission));
  const matches = listed.filter(({ id, title, statusName, headline, remote }) =>
    words.every((word) => `${id} ${title} ${statusName} ${headline} ${remote}`.toLowerCase().includes(word)),
  );
  const near = new Set(
    matches.flatMap(({ id, deps, conflicts }) => [id, ...deps, ...conflicts.map((each) => each.with)]),
  );
  return listed.filter(({ id }) => near.has(id));
}

function Missions({ board: { target, name, missions, older } }: { board: Board }): JSX.Element {
  const [view, setView] = useState(host.saved?.view ?? { filter: '', showsClosed: true, zoom: 100 });
  useEffect(() => host.save({ target, view }), [target.checkout, view]);
  const run = (command: string, missionId?: string): void =>
    void host.request('run', { name: command, target: { ...target, missionId } });

  const shown = chosenBy(view, missions);
  const byId = new Map(shown.map((mission) => [mission.id, mission]));
  // An agent's every step changes the board, and hardly ever its shape.
  const shape = JSON.stringify(
    shown.map(({ id, deps, conflicts }) => [id, deps, conflicts.map((each) => each.with)]),
  );
  const clusters = useMemo(() => clustersOf(shown), [shape]);
  const isLive = ({ cards }: Cluster): boolean =>
    cards.some(({ id }) => shown.some((each) => each.id === id && isOpen(each)));
  const ordered = clusters.toSorted(
    (a, b) =>
      Number(isLive(b)) - Number(isLive(a)) || Number(b.cards.length > 1) - Number(a.cards.length > 1),
  );

  if (missions.length === 0) {
    return (
      <div class="empty">
        <h1>{t('There are no missions yet.')}</h1>
        <p class="muted">{t('The board shows which missions wait for which, and which will conflict.')}</p>
        <Button onClick={() => run('newMission')}>{t('New Mission…')}</Button>
      </div>
    );
  }
  return (
    <>
      <h1 class="screen-reader-only">{t('Board: {0}', name)}</h1>
      <Toolbar view={view} onChange={(change) => setView({ ...view, ...change })} />
      <div class="canvas" onKeyDown={moveAmongCards}>
        <div class="clusters" style={{ zoom: `${view.zoom}%` }}>
          {ordered.map((cluster) => (
            <Graph
              key={cluster.cards[0]?.id}
              cluster={cluster}
              missions={byId}
              onOpen={(id) => run('openMission', id)}
            />
          ))}
        </div>
        <p class="muted" role="status">
          {shown.length === 0
            ? t('No mission matches.')
            : view.showsClosed &&
              older > 0 &&
              t('Older closed missions that are not shown: {0}', formatNumber(older))}
        </p>
      </div>
    </>
  );
}

function Toolbar({ view, onChange }: { view: View; onChange: (change: Partial<View>) => void }): JSX.Element {
  const { filter, showsClosed, zoom } = view;
  const zoomBy = (step: number): void =>
    onChange({ zoom: Math.min(Math.max(zoom + step, ZOOM.least), ZOOM.most) });
  return (
    <div class="toolbar">
      <TextField
        label={t('Filter missions')}
        placeholder={t('Filter missions')}
        value={filter}
        onChange={(text) => onChange({ filter: text })}
      />
      <Checkbox
        label={t('Show closed')}
        value={showsClosed}
        onChange={(value) => onChange({ showsClosed: value })}
      />
      <span class="legend muted">
        <svg width="28" height="10" aria-hidden="true">
          <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="5" markerHeight="5" orient="0">
            <path d="M0 0 8 4 0 8z" />
          </marker>
          <path class="dependency" d="M0 5H28" />
        </svg>
        {t('merges before')}
        <svg width="28" height="10" aria-hidden="true">
          <path class="conflict" d="M0 5H28" />
        </svg>
        <Icon name="zap" />
        {t('predicted conflict')}
      </span>
      <QuietButton icon="zoom-out" iconOnly onClick={() => zoomBy(-ZOOM.step)}>
        {t('Zoom Out')}
      </QuietButton>
      <QuietButton icon="zoom-in" iconOnly onClick={() => zoomBy(ZOOM.step)}>
        {t('Zoom In')}
      </QuietButton>
    </div>
  );
}

function Page(): JSX.Element {
  const { value: board, error } = useLive({ host, event: 'state', ask: () => host.request('board') });
  return (
    <main class="board">
      {error ? <Banner kind="error">{error}</Banner> : board && <Missions board={board} />}
    </main>
  );
}

mount(<Page />);
