// An agent that offers no more of ACP than its first argument says, for the corners that no real one shows.
const { createInterface } = require('node:readline');

const {
  version = 1,
  capabilities = {},
  signedOut,
  updates = [],
  options,
  stopReason = 'end_turn',
} = JSON.parse(process.argv[2]);
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const update = (update) => send({ method: 'session/update', params: { sessionId: 'new', update } });
const say = (text) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
let prompt;

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params, result } = JSON.parse(line);
  const endTurn = (of) => send({ id: of, result: { stopReason } });
  if (method === 'initialize') {
    send({ id, result: { protocolVersion: version, agentCapabilities: capabilities } });
  } else if (method === 'session/new') {
    send(signedOut ? { id, error: { code: -32000, message: 'No.' } } : { id, result: { sessionId: 'new' } });
  } else if (method === 'session/prompt') {
    say(`Heard: ${params.prompt[0].text}`);
    updates.forEach(update);
    if (!options) return endTurn(id);
    prompt = id;
    const toolCall = { toolCallId: 'c', kind: 'execute', rawInput: { command: 'make' } };
    send({
      id: 'ask',
      method: 'session/request_permission',
      params: { sessionId: 'new', toolCall, options },
    });
  } else if (id === 'ask') {
    say(`Answer: ${result.outcome.optionId ?? result.outcome.outcome}`);
    endTurn(prompt);
  } else if (id !== undefined) send({ id, error: { code: -32002, message: 'Not found' } });
});
