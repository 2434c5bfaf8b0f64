import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Every link and picture of a page that does not lead to the web. */
export function linksIn(page: string) {
  return [...page.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([text, path, anchor]) => ({
    text,
    path,
    anchor,
  }));
}

function anchorsIn(page: string) {
  return page.match(/^#+ .*/gm).map((heading) =>
    heading
      .replace(/^#+ /, '')
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

/** The links of a folder's README and `docs` that lead to a missing page, picture or heading. */
export function deadLinks(folder: string) {
  const read = (file: string) => readFileSync(join(folder, file), 'utf8');
  const docs = readdirSync(join(folder, 'docs')).flatMap((name) =>
    name.endsWith('.md') ? `docs/${name}` : [],
  );
  return ['README.md', ...docs].flatMap((page) =>
    linksIn(read(page)).flatMap(({ text, path, anchor }) => {
      const target = path ? join(dirname(page), path) : page;
      const isAlive =
        existsSync(join(folder, target)) && (!anchor || anchorsIn(read(target)).includes(anchor));
      return isAlive ? [] : `${page}: ${text}`;
    }),
  );
}
