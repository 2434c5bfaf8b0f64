import { randomBytes } from 'node:crypto';

interface PageSource {
  title: string;
  language: string;
  translations: Record<string, string>;
  scriptUrl: string;
  styleUrl: string;
  /** The origin that serves the extension's files. */
  assetSource: string;
}

const escapeHtml = (text: string): string => text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** The shell of a page. It may run its one script and load its own styles and font, and nothing else. */
export function pageHtml(page: PageSource): string {
  const nonce = randomBytes(16).toString('base64');
  const policy = [
    "default-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${page.assetSource}`,
    `font-src ${page.assetSource}`,
  ].join('; ');
  const translations = JSON.stringify(page.translations).replaceAll('<', '\\u003c');
  return `<!DOCTYPE html>
<html lang="${escapeHtml(page.language)}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${escapeHtml(policy)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(page.title)}</title>
<link rel="stylesheet" href="${escapeHtml(page.styleUrl)}">
</head>
<body>
<div id="root"></div>
<script id="translations" type="application/json">${translations}</script>
<script nonce="${nonce}" src="${escapeHtml(page.scriptUrl)}"></script>
</body>
</html>`;
}
