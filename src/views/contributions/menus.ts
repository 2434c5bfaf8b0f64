export type ViewName = 'missions' | 'agents' | 'inbox' | 'findings';

/** The sections of a row's menu, with their groups in the manifest. The editor sorts groups by name. */
export const ROW_MENU_GROUPS = {
  look: '1_look',
  agents: '2_agents',
  work: '3_work',
  edit: '4_edit',
  land: '5_land',
  end: '9_end',
};
export type RowMenuSection = keyof typeof ROW_MENU_GROUPS;

/** An entry of `contributes.menus`. Its group may end in `@` and a position within the group. */
export interface MenuEntry {
  menu: string;
  when: string;
  group: string;
}

const HAS_REPOSITORY = 'tower.repositories == some';

function entry(menu: string, group: string, ...conditions: (string | false)[]): MenuEntry {
  return { menu, when: conditions.filter(Boolean).join(' && '), group };
}

/** The group `navigation` is the view's buttons. Unless `always`, the entry shows only with a repository. */
export function inViewTitle(view: ViewName, group: string, { always = false } = {}): MenuEntry {
  return entry('view/title', group, `view == tower.${view}`, !always && HAS_REPOSITORY);
}

export function inExplorer(group: string): MenuEntry {
  return entry('explorer/context', group, HAS_REPOSITORY);
}

/** Above the diff of an open mission. */
export function inDiffTitle(group: string, { reviewedBefore = false } = {}): MenuEntry {
  const reviewing = reviewedBefore ? 'tower.reviewing == again' : 'tower.reviewing';
  return entry('editor/title', group, reviewing, 'resourceScheme =~ /^(multi-diff-editor|tower-review)$/');
}

export function inComments(
  part: 'commentThread/context' | 'comment/title' | 'comment/context',
  group: string,
  { draftsOnly = false } = {},
): MenuEntry {
  return entry(
    `comments/${part}`,
    group,
    'commentController == tower.review',
    draftsOnly && 'comment == draft',
  );
}
