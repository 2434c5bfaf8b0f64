import MarkdownIt, { type Token } from 'markdown-it';
import { quoted } from '../../platform/text';

const MOST_LEVELS = 24;

// It reads the text as a forge would, so it must see every tag and link.
const parser = new MarkdownIt({ html: true, maxNesting: MOST_LEVELS });
parser.validateLink = () => true;

/**
 * An agent's Markdown for a forge to render. If it holds raw HTML, an image or a link to anything but the web or a path,
 * all of it goes into a code block: an image would be fetched from wherever the agent says. No character is changed.
 */
export function inertMarkdown(text: string): string {
  const tokens = parser.parse(text, {}).flatMap((token) => [token, ...(token.children ?? [])]);
  return tokens.some(isActive) ? quoted(text) : text;
}

function isActive(token: Token): boolean {
  const { type, level } = token;
  if (type === 'link_open') {
    return !/^(https?:\/\/|(?!\/\/)[^:]*(:\d+)?$)/i.test(String(token.attrGet('href')));
  }
  // The parser does not look at what lies deeper than its limit.
  return ['html_block', 'html_inline', 'image'].includes(type) || level >= MOST_LEVELS - 1;
}
