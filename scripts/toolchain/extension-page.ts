const PICTURE = /^!\[[^\]]*\]\([^)]*\)\n\n/gm;
const LOCAL_LINK = /\[([^\]]*)\]\((?!https:)[^)]*\)/g;
const POINTER =
  'The manual comes with the extension. Run **Tower: Open Manual** from the command palette to read this page with its links and pictures.';

/**
 * The README as the editor's page for the extension can show it. That page follows links and loads pictures only
 * from the web, where this project has no address.
 */
export function extensionPage(readme: string): string {
  return readme
    .replace(PICTURE, '')
    .replace(LOCAL_LINK, '$1')
    .replace(/^## Install\n[^]*?(?=^## )/m, `> ${POINTER}\n\n`)
    .replace(/^## Manual\n[^]*?(?=^MIT)/m, '');
}
