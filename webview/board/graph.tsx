import type { JSX } from 'preact';
import type { MissionCard } from '../../src/views/pages/wire';
import { Status } from '../shared/status';
import { Icon } from '../shared/controls';
import { awaitedInWords, conflictsInWords } from './card-text';
import { CARD, type Cluster, pathThrough } from './layout';

interface GraphProps {
  cluster: Cluster;
  missions: ReadonlyMap<string, MissionCard>;
  onOpen: (id: string) => void;
}

export function Graph({
  cluster: { width, height, cards, lines },
  missions,
  onOpen,
}: GraphProps): JSX.Element {
  const filesIn = (from: string, to: string): string =>
    missions
      .get(from)
      ?.conflicts.find((conflict) => conflict.with === to)
      ?.files.join('\n') ?? '';
  return (
    <div class="cluster" style={{ width: `${width}px`, height: `${height}px` }}>
      <svg width={width} height={height} aria-hidden="true">
        {lines.map(({ kind, from, to, points }) => (
          <path key={`${kind} ${from} ${to}`} class={kind} d={pathThrough(points)} />
        ))}
      </svg>
      {lines
        .filter(({ kind }) => kind === 'conflict')
        .map(({ from, to, middle }) => (
          <span key={`${from} ${to}`} class="mark" title={filesIn(from, to)} style={at(middle)}>
            <Icon name="zap" />
          </span>
        ))}
      {cards.map((card) => {
        const mission = missions.get(card.id);
        return (
          mission && <Card key={card.id} mission={mission} place={card} onOpen={() => onOpen(card.id)} />
        );
      })}
    </div>
  );
}

function at({ x, y }: { x: number; y: number }): { left: string; top: string } {
  return { left: `${x}px`, top: `${y}px` };
}

interface CardProps {
  mission: MissionCard;
  place: Cluster['cards'][number];
  onOpen: () => void;
}

/** It says in words all that the lines show. */
function Card({ mission, place, onOpen }: CardProps): JSX.Element {
  const { id, title, status, headline, remote, needsYou, figures, spent, spentInBrief, crew } = mission;
  const clash = conflictsInWords(mission);
  const after = awaitedInWords(mission);
  const news = needsYou || !clash ? headline : '';
  return (
    <button
      type="button"
      class="card"
      data-status={status}
      title={[`${id} ${title}`, headline, remote, after, clash, spent, crew].filter(Boolean).join('\n')}
      style={{ ...at(place), width: `${CARD.width}px`, height: `${CARD.height}px` }}
      onClick={onOpen}
    >
      <span class="card-title">
        <span class="muted">{id}</span> {title}
      </span>
      <span class="card-line">
        <Status {...mission} />
        <span class="muted figures">{figures}</span>
      </span>
      <span class="card-line">
        {(needsYou || clash) && <Icon name={needsYou ? 'warning' : 'zap'} />}
        <span class={needsYou || clash ? '' : 'muted'}>
          {[...new Set([news, clash, remote])].filter(Boolean).join(' · ')}
        </span>
      </span>
      <span class="card-line">
        <span class="muted">{[spentInBrief, crew].filter(Boolean).join(' · ')}</span>
      </span>
      <span class="screen-reader-only">{after}</span>
    </button>
  );
}
