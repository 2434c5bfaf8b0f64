import { type ComponentChildren, h, type JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { FileLink, placeIn, WithPaths } from './file-links';
import { t } from './l10n';
import { decoded, isWebAddress, type Token, tokensOf } from './markdown-tokens';
import './markdown.css';

/** Emphasis can nest without end, and drawing it would overflow the stack. */
const MOST_DEPTH = 40;

/** Control characters, and those that turn the text around so that it reads as something else. */
const UNPRINTABLE = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

const PLAIN_TAGS = new Set(['p', 'ul', 'li', 'blockquote', 'em', 'strong', 's', 'thead', 'tbody', 'tr']);

/**
 * Markdown that anyone may have written. It is drawn from the parser's tokens and never as HTML, so only the
 * elements that this file names can appear, and nothing is loaded.
 */
export function Markdown({ text }: { text: string }): JSX.Element {
  return useMemo(() => {
    const shown = text.replace(UNPRINTABLE, '');
    const tokens = tokensOf(shown);
    return <div class={tokens ? 'markdown' : 'markdown verbatim'}>{tokens ? draw(tokens) : shown}</div>;
  }, [text]);
}

function draw(tokens: Token[]): ComponentChildren[] {
  const outer: { opening: Token; siblings: ComponentChildren[] }[] = [];
  let children: ComponentChildren[] = [];
  let [tooDeep, links, label] = [0, 0, ''];
  for (const token of tokens) {
    if (token.tag === 'a') links += token.nesting;
    if (token.type === 'link_open') label = '';
    else if (links > 0) label += token.content;
    if (token.nesting === 0) children.push(leaf(token, links > 0));
    else if (tooDeep > 0 || (token.nesting === 1 && outer.length === MOST_DEPTH)) tooDeep += token.nesting;
    else if (token.nesting === 1) {
      outer.push({ opening: token, siblings: children });
      children = [];
    } else {
      const { opening = token, siblings = [] } = outer.pop() ?? {};
      siblings.push(element(opening, children, label));
      children = siblings;
    }
  }
  return children;
}

function leaf(token: Token, isInLink: boolean): ComponentChildren {
  const { type, content, children } = token;
  switch (type) {
    case 'inline':
      return draw(children ?? []);
    case 'code_inline':
      return <code>{isInLink ? content : <WithPaths text={content} />}</code>;
    case 'fence':
    case 'code_block':
      return <pre>{content.replace(/\n$/, '')}</pre>;
    case 'softbreak':
    case 'hardbreak':
      return <br />;
    case 'hr':
      return <hr />;
    case 'image':
      return (
        <span class="muted" title={attribute(token, 'src')}>
          {t('[Image not loaded: {0}]', content || attribute(token, 'src'))}
        </span>
      );
    default:
      return isInLink || !content.includes('.') ? content : <WithPaths text={content} />;
  }
}

/** `label` is the plain text of the link that ends here, if one does. */
function element(opening: Token, children: ComponentChildren[], label: string): ComponentChildren {
  const { tag, hidden } = opening;
  if (hidden) return children;
  // Agents write bold with stars, and `__init__.py` with these.
  if (opening.markup === '__') return ['__', children, '__'];
  if (PLAIN_TAGS.has(tag)) return h(tag, null, children);
  // The page's own headings rank above any in the text.
  if (/^h\d$/.test(tag)) return h(tag <= 'h2' ? 'h3' : 'h4', null, children);
  switch (tag) {
    case 'a':
      return link(attribute(opening, 'href'), children, label.trim());
    case 'ol':
      return <ol start={Number(attribute(opening, 'start') || 1)}>{children}</ol>;
    case 'th':
    case 'td':
      return h(tag, { class: /right|center/.exec(attribute(opening, 'style'))?.[0] }, children);
    case 'table':
      return (
        <div class="table" role="group" aria-label={t('Table')} tabIndex={0}>
          <table>{children}</table>
        </div>
      );
    default:
      return children;
  }
}

/** The address is spelt out where the link does not open, and where its label reads as another address. */
function link(href: string, children: ComponentChildren[], label: string): JSX.Element {
  const address = decoded(href);
  const place = placeIn(address);
  const isWeb = isWebAddress(href);
  const named = placeIn(label)?.path ?? label;
  const misleads = /^\S+[./]\S+$/.test(label) && !address.includes(named);
  const shown = label === '' ? address : children;
  return (
    <>
      {isWeb ? (
        <a href={href} title={href} rel="noreferrer">
          {shown}
        </a>
      ) : (
        <FileLink place={place}>{shown}</FileLink>
      )}
      {label !== '' && (misleads || (!isWeb && !place)) && ` (${address})`}
    </>
  );
}

function attribute(token: Token, name: string): string {
  return String(token.attrGet(name) ?? '');
}
