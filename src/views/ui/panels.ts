export const PANELS = ['tower.mission', 'tower.board', 'tower.comparison', 'scout.console'] as const;
export type PanelType = (typeof PANELS)[number];
