// Runs Qwen Code and hides its support for MCP over HTTP, which the protocol leaves optional.
const { spawn } = require('node:child_process');
const { createInterface } = require('node:readline');

const [program, ...args] = process.argv.slice(2);
const agent = spawn(program, args, {
  env: { ...process.env, QWEN_CODE_LEGACY_MCP_BLOCKING: '1' },
  stdio: ['inherit', 'pipe', 'inherit'],
});
createInterface({ input: agent.stdout }).on('line', (line) =>
  console.log(line.replace('"http":true', '"http":false')),
);
