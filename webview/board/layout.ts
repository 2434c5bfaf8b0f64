import {
  type EdgeLabel,
  Graph,
  type GraphLabel,
  graphlib,
  layout,
  type NodeLabel,
  type Point,
} from '@dagrejs/dagre';
import type { MissionCard } from '../../src/views/pages/wire';

export const CARD = { width: 232, height: 114 };
const MARK = 20;
/** More conflicts than this in one cluster would be a tangle. The cards still name each of them. */
const MOST_CONFLICT_LINES = 30;

type Linked = Pick<MissionCard, 'id' | 'deps'> & { conflicts: { with: string }[] };

export interface Link {
  kind: 'dependency' | 'conflict';
  from: string;
  to: string;
}

/** Missions that are joined by links, placed from left to right in the order in which they can merge. */
export interface Cluster {
  width: number;
  height: number;
  /** Each card's top left corner, in reading order. */
  cards: (Point & { id: string })[];
  lines: (Link & { points: Point[]; middle: Point })[];
}

const numberOf = (id: string): number => Number(id.slice(1));

function graphOf(
  missions: readonly Linked[],
  links: readonly Link[],
): Graph<GraphLabel, NodeLabel, EdgeLabel> {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  for (const { id } of missions) graph.setNode(id);
  for (const { from, to } of links) graph.setEdge(from, to);
  return graph;
}

/** A dependency that follows from others is left out: overlapping scopes make many. */
function dependenciesAmong(missions: readonly Linked[]): Link[] {
  const depsOf = new Map(missions.map(({ id, deps }) => [id, deps]));
  const known = new Map<string, Set<string>>();
  const ancestorsOf = (id: string): Set<string> => {
    const found = known.get(id) ?? new Set<string>();
    if (known.has(id)) return found;
    known.set(id, found);
    for (const dep of depsOf.get(id) ?? []) for (const each of [dep, ...ancestorsOf(dep)]) found.add(each);
    return found;
  };
  return missions.flatMap(({ id, deps }) =>
    deps
      .filter((dep) => depsOf.has(dep) && !deps.some((other) => ancestorsOf(other).has(dep)))
      .map((dep): Link => ({ kind: 'dependency', from: dep, to: id })),
  );
}

/** Each pair once, pointing the way of any dependency between them, so that it does not turn that around. */
function conflictsAmong(missions: readonly Linked[], dependencies: readonly Link[]): Link[] {
  const ranks = new Map(
    graphlib.alg.topsort(graphOf(missions, dependencies)).map((id, index) => [id, index]),
  );
  return missions.flatMap(({ id, conflicts }) =>
    conflicts
      .filter((conflict) => (ranks.get(conflict.with) ?? -1) > (ranks.get(id) ?? 0))
      .map((conflict): Link => ({ kind: 'conflict', from: id, to: conflict.with })),
  );
}

export function clustersOf(missions: readonly Linked[]): Cluster[] {
  const dependencies = dependenciesAmong(missions);
  const links = [...dependencies, ...conflictsAmong(missions, dependencies)];
  return graphlib.alg.components(graphOf(missions, links)).map((ids) =>
    place(
      ids.sort((a, b) => numberOf(a) - numberOf(b)),
      links.filter(({ from }) => ids.includes(from)),
    ),
  );
}

function place(ids: string[], links: Link[]): Cluster {
  const isTangled = links.filter(({ kind }) => kind === 'conflict').length > MOST_CONFLICT_LINES;
  const drawn = isTangled ? links.filter(({ kind }) => kind === 'dependency') : links;
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: 'LR', nodesep: 16, edgesep: 8, ranksep: 44 });
  for (const id of ids) graph.setNode(id, { ...CARD });
  // Dagre crosses parallel edges, so the links of one pair share an edge, as lanes. It puts later edges on top.
  const lanesOf = ({ from, to }: Link): Link[] =>
    drawn.filter((link) => link.from === from && link.to === to);
  for (const link of drawn.toReversed()) {
    graph.setEdge(link.from, link.to, { width: MARK, height: MARK * lanesOf(link).length, labelpos: 'c' });
  }
  layout(graph);
  const cards = ids.map((id) => {
    const { x = 0, y = 0 } = graph.node(id);
    return { id, x: x - CARD.width / 2, y: y - CARD.height / 2 };
  });
  const lines = drawn.map((link) => {
    const { points = [], x = 0, y = 0 } = graph.edge(link.from, link.to);
    const lanes = lanesOf(link);
    const shift = (point: Point): Point => ({
      ...point,
      y: point.y + MARK * (lanes.indexOf(link) - (lanes.length - 1) / 2),
    });
    return { ...link, points: bySides(points, cards, link).map(shift), middle: shift({ x, y }) };
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, cards: cards.sort((a, b) => a.x - b.x || a.y - b.y), lines };
}

/** Dagre aims a line at a card's centre, so that it may arrive at the top. Here it runs from side to side. */
function bySides(points: Point[], cards: Cluster['cards'], { from, to }: Link): Point[] {
  const bends = points.slice(1, -1);
  const beside = (id: string, offset: number, bend?: Point): Point[] => {
    const card = cards.find((each) => each.id === id);
    if (!card || !bend) return [];
    const y = Math.min(Math.max(bend.y, card.y + MARK), card.y + CARD.height - MARK);
    return [{ x: card.x + offset, y }];
  };
  return [...beside(from, CARD.width, bends[0]), ...bends, ...beside(to, 0, bends.at(-1))];
}

/** An SVG path through the points, level at each of them. */
export function pathThrough(points: readonly Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      return last ? `C${(last.x + x) / 2} ${last.y} ${(last.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
    })
    .join('');
}
