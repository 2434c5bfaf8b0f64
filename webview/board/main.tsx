import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import type { Board, BoardApi, MissionCard, PageEvent, Target } from '../../src/views/pages/wire';
import { useLive } from '../shared/use-live';
import { Banner, Button, Checkbox, Icon, QuietButton, TextField } from '../shared/controls';
import { Host } from '../shared/host';
import { formatNumber, t } from '../shared/l10n';
import { mount } from '../shared/mount';
import { type Scroll, useKeptScroll } from '../shared/use-kept-scroll';
import { moveAmongCards } from './arrow-keys';
import { matches } from './card-text';
import { Graph } from './graph';
import { type Cluster, clustersOf } from './layout';
import './board.css';

interface View {
  filter: string;
  showsClosed: boolean;
  zoom: number;
}

const ZOOM = { least: 40, most: 140, step: 20 };

const host = new Host<BoardApi, PageEvent, { target: Target; view: View; scroll?: Scroll }>();

const isOpen = ({ status }: MissionCard): boolean => status !== 'merged' && status !== 'abandoned';

/** The missions that match, each with those that it waits for or conflicts with. */
function chosenBy({ filter, showsClosed }: View, missions: MissionCard[]): MissionCard[] {
  const listed = missions.filter((mission) => showsClosed || isOpen(mission));
  const near = new Set(
    listed
      .filter((mission) => matches(mission, filter))
      .flatMap(({ id, awaited, conflicts }) => [id, ...awaited, ...conflicts.map((each) => each.with)]),
  );
  return listed.filter(({ id }) => near.has(id));
}

/** Says why a mission that the person looks for may be missing. */
function whatIsLeftOut({ filter, showsClosed }: View, { missions, older }: Board, shown: number): string {
  const hidden = missions.filter((mission) => !showsClosed && !isOpen(mission) && matches(mission, filter));
  return [
    shown === 0 && hidden.length === 0 && t('No mission matches.'),
    hidden.length > 0 && t('Closed missions that "Show closed" would add: {0}', formatNumber(hidden.length)),
    showsClosed && older > 0 && t('Older closed missions that are not shown: {0}', formatNumber(older)),
  ]
    .filter(Boolean)
    .join(' ');
}

function Missions({ board }: { board: Board }): JSX.Element {
  const { target, name, missions } = board;
  const [view, setView] = useState(host.saved?.view ?? { filter: '', showsClosed: true, zoom: 100 });
  // A place among one set of cards means nothing among another, where it could hide the first matches.
  useLayoutEffect(() => {
    const { saved } = host;
    const isSameSet = saved?.target.checkout === target.checkout && saved?.view.filter === view.filter;
    host.save({ target, view, scroll: isSameSet ? saved.scroll : undefined });
  }, [target.checkout, view]);
  const canvas = useKeptScroll<HTMLDivElement>(
    () => host.saved?.scroll,
    (scroll) => host.save({ target, view, ...host.saved, scroll }),
    [target.checkout, view.filter, missions.length === 0],
  );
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
      <div class="canvas" ref={canvas} onKeyDown={moveAmongCards}>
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
          {whatIsLeftOut(view, board, shown.length)}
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
