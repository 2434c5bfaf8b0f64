// A host that starts one turn and then waits to be killed.
import { createRuntimes } from '../../src/agents/runtimes';

const [pluginPath, cwd] = process.argv.slice(2);
void createRuntimes({ pluginPath, log: () => undefined })
  .dsh.open({ id: 'doomed', cwd, access: 'write', onEvent: () => undefined })
  .then((conversation) => conversation.prompt('Go'));
