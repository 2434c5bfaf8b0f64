export const PANELS = ['tower.mission', 'tower.board', 'scout.console'] as const;
export type PanelType = (typeof PANELS)[number];
