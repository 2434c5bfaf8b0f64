import assert from 'node:assert/strict';
import type { Locator } from 'playwright-core';

/** Nothing listens there. A test that watches for requests passes the address of a server of its own. */
const NOWHERE = 'http://127.0.0.1:9';

/** Every way known to us for Markdown to run, load or open something. It ends with "The end." in bold. */
export function hostileMarkdown(origin = NOWHERE) {
  return `<script>document.title = 'ran'</script>
<img src="${origin}/tag.png" onerror="document.title = 'ran'"><iframe src="${origin}/frame"></iframe>

<a href="command:workbench.action.closeWindow">anchor</a> <style>body { display: none }</style>

![pixel](${origin}/pixel.png) ![by reference][image] ![data](data:image/png;base64,AAAA)
[![inside a link](${origin}/inner.png)](command:workbench.action.closeWindow)

[run](command:workbench.action.closeWindow) [mixed case](CoMmAnD:workbench.action.closeWindow)
[entity](&#99;ommand:workbench.action.closeWindow) [spaced](< command:workbench.action.closeWindow>)
[script](javascript:alert(1)) [tab](<java&#9;script:alert(1)>) [editor](vscode://file/etc/passwd)
[file](file:///etc/passwd) [page](data:text/html,x) [share](//127.0.0.1/x) [by reference][command]
<command:workbench.action.closeWindow> <vscode://settings> <file:///etc/passwd> $(alert)
[up](../../etc/passwd) [root](/etc/passwd) [escaped](%2e%2e/%2e%2e/etc/passwd) [drive](C:\\Windows\\win.ini)
[web](${origin}/page "title\\" onmouseover=\\"alert(1)") [](${origin}/page)

\`\`\`"><img src=x onerror=alert(1)>
</pre><b>fenced</b>
\`\`\`

| <b>cell</b> | [run](command:workbench.action.closeWindow) |
| - | -: |
| \u202eevil | \u001b]8;;command:x\u0007escape |

[image]: ${origin}/reference.png
[command]: command:workbench.action.closeWindow

**The end.**`;
}

/** Fails unless this part of a page has rendered the sample, and made nothing of it but text and its web links. */
export async function assertInertMarkdown(part: Locator, origin = NOWHERE) {
  await part.locator('.markdown strong', { hasText: 'The end.' }).first().waitFor();
  const drawn = await part.locator('.markdown *').evaluateAll((elements) =>
    elements.map((element) => ({
      tag: element.localName,
      href: element.getAttribute('href'),
      file: element.matches('.file-link') && element.getAttribute('title'),
      attributes: element.getAttributeNames(),
    })),
  );
  const tags =
    /^(p|br|hr|a|span|div|em|strong|s|code|pre|[uo]l|li|h[34]|blockquote|t(able|head|body|r|h|d))$/;
  for (const { tag, href, file, attributes } of drawn) {
    assert.match(tag, tags);
    assert.ok(href === null || href.startsWith(`${origin}/`), `A link leads to ${href}`);
    assert.doesNotMatch(file || '', /passwd|win\.ini|closeWindow|alert/);
    for (const name of attributes) {
      assert.match(name, /^(class|href|title|rel|role|tabindex|start|aria-label)$/);
    }
  }
  assert.notEqual(await part.page().title(), 'ran');
}
