// A host that starts a DSH turn, and an agent that ignores the end of its input, and then waits to be killed.
import { AgentProcess } from '../../src/agents/agent-process';
import { createRuntimes } from '../../src/agents/runtimes';

const [pluginPath, cwd] = process.argv.slice(2);
void AgentProcess.start([process.execPath, '-e', 'setTimeout(() => {}, 600_000)'], cwd, process.env);
void createRuntimes({ pluginPath, log: () => undefined })
  .dsh.open({ id: 'doomed', cwd, access: 'write', onEvent: () => undefined })
  .then((conversation) => conversation.prompt('Go'));
