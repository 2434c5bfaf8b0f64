import { phrase } from '../platform/phrase';
import { step } from '../platform/remedy';
import { ForgeError, type ForgeKind, type ForgeRequest } from './forge';

export interface RepositoryName {
  owner: string;
  repo: string;
}

/** Where a repository is. It holds none of the credentials that a remote's address may have. */
export interface ForgeAddress extends RepositoryName {
  kind: ForgeKind;
  /** The forge's web address, without a slash at its end. */
  web: string;
  /** The root of its REST API. The token goes nowhere else. */
  api: string;
  /** `forge.kind` or `forge.url` had a say in it. */
  isFromSettings: boolean;
}

const GITEA_HOSTS = ['codeberg.org', 'gitea.com'];
/** Other names of a known host, such as GitHub's for ssh over port 443. */
const HOST_ALIASES = new Map([
  ['ssh.github.com', 'github.com'],
  ['www.github.com', 'github.com'],
]);
/** `[user@]host:path`. One letter before the colon is a drive of Windows. */
const SCP_LIKE = /^(?:[^/\\]*@)?(\[[^\]/]+\]|[^/\\:@]{2,}):(?!:)(.*)$/s;
const NAME = /^(?!\.{1,2}$)[\w.-]+$/;

export const SET_URL = step("Set forge.url to the forge's web address.", 'config', { key: 'forge.url' });
const SET_KIND = [
  step('If it is Gitea or Forgejo, say so.', 'config', { key: 'forge.kind', value: 'gitea' }),
  step('If it is GitHub Enterprise, say so.', 'config', { key: 'forge.kind', value: 'github' }),
  step('If the host is an alias for ssh, set forge.url to the real web address.'),
];

export function locateForge(request: Pick<ForgeRequest, 'remoteUrl' | 'kind' | 'url'>): ForgeAddress {
  const site = request.url ? namedSite(request.url) : siteOf(request.remoteUrl);
  site.hostname = HOST_ALIASES.get(site.hostname) ?? site.hostname;
  const known = isGitHubCloud(site.hostname) ? 'github' : GITEA_HOSTS.includes(site.hostname) && 'gitea';
  const kind = known || request.kind;
  if (!kind) {
    throw new ForgeError('forge-unknown', `Tower cannot tell which forge runs at ${site.host}.`, {
      steps: SET_KIND,
    });
  }
  if (known) site.protocol = 'https:';
  const web = site.origin + (known ? '' : site.pathname.replace(/\/+$/, ''));
  if (site.protocol === 'http:' && !request.url && !isLoopback(site.hostname)) {
    const allow = phrase('To send the token over plain http all the same, name {0} in forge.url.', web);
    throw new ForgeError('forge-unknown', `The remote uses plain http, where others can read a token.`, {
      steps: [SET_URL, step(allow, 'config', { key: 'forge.url', value: web })],
    });
  }
  const ownApi = `${web}/api/${kind === 'github' ? 'v3' : 'v1'}`;
  const api = known === 'github' ? `https://api.${site.host}` : ownApi;
  return {
    kind,
    web,
    api,
    isFromSettings: !known || Boolean(request.url),
    ...repositoryAt(request.remoteUrl),
  };
}

export function repositoryAt(remoteUrl: string): RepositoryName {
  const [owner = '', last = ''] = parseRemote(remoteUrl).path.slice(-2);
  const repo = last.replace(/\.git$/, '');
  if (NAME.test(owner) && NAME.test(repo)) return { owner, repo };
  throw new ForgeError('forge-unknown', "The remote's address does not end in an owner and a repository.", {
    steps: [step('Correct the address with `git remote set-url`.')],
  });
}

/** The hosts that GitHub runs itself, as opposed to an Enterprise Server. */
export function isGitHubCloud(hostname: string): boolean {
  return hostname === 'github.com' || hostname.endsWith('.ghe.com');
}

export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

function namedSite(url: string): URL {
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return new URL(url);
  throw new ForgeError('forge-unknown', 'forge.url is not a web address.', { steps: [SET_URL] });
}

function siteOf(remoteUrl: string): URL {
  const { site } = parseRemote(remoteUrl);
  if (site && URL.canParse(site)) return new URL(site);
  throw new ForgeError('forge-unknown', "The remote's address names no host, so it tells of no forge.", {
    steps: [step('Point the remote at a forge with `git remote set-url`, or set forge.kind and forge.url.')],
  });
}

/** An ssh address tells neither the port of the web pages nor their sub-path. */
function parseRemote(remoteUrl: string): { site?: string; path: string[] } {
  const split = (path: string): string[] => path.split(/[/\\]/).filter(Boolean);
  if (!remoteUrl.includes('://')) {
    const [, host, path = remoteUrl] = SCP_LIKE.exec(remoteUrl) ?? [];
    return { site: host && `https://${host}`, path: split(path) };
  }
  if (!URL.canParse(remoteUrl)) return { path: [] };
  const { protocol, origin, hostname, pathname, search, hash } = new URL(remoteUrl);
  const path = split(pathname);
  // A password with a bare `/`, `?` or `#` ends the host early. Its parts must not be shown as a host or a path.
  if ((pathname + search + hash).includes('@') && protocol !== 'file:') return { path: [] };
  if (/^https?:$/.test(protocol)) return { site: [origin, ...path.slice(0, -2)].join('/'), path };
  return { site: protocol === 'file:' ? undefined : `https://${hostname}`, path };
}
