export { scriptedDshEnvironment } from './dsh-home';
export type { ModelRequest } from './request';
export { bash, call, cutOff, drop, fail, hang, rateLimit, type Reply, say, type Step } from './script';
export { ScriptedModel } from './server';
