const FENCE = /^( {0,3})(`{3,}(?=[^`]*$)|~{3,})(.*)$/s;

/** Where a tag, an image, or the address of a link that is not to a web page or a plain path, begins. */
const ACTIVE =
  /<(?=[a-z/!?])(?!https?:\/\/)|!(?=\[)|\](?=[(:])(?![(:] *(https?:\/\/|[\w.#-][\w./#-]*(\)|$)))/gi;

/**
 * An agent's Markdown for a forge to render. Raw HTML, images and links to anything but the web become text: an image
 * would be fetched from wherever the agent says. A zero-width space breaks the syntax and leaves the look alone.
 */
export function inertMarkdown(text: string): string {
  let fence: string | undefined;
  let isSureOfFences = true;
  const lines = text.split('\n').map((line) => {
    const [, indent, marks, rest = ''] = FENCE.exec(line) ?? [];
    if (fence) {
      // Code is copied from there, so it stays exactly as it is.
      if (marks?.startsWith(fence) && /^[ \t]*$/.test(rest)) fence = undefined;
      return line;
    }
    // An indented fence may belong to a list, and end with it. Only a parser could tell what is code after that.
    if (indent) isSureOfFences = false;
    if (isSureOfFences) fence = marks;
    return line.replace(ACTIVE, '$&\u200b');
  });
  return lines.join('\n');
}
