import type { Ci } from '../../model/index.js';

const FORGES = ['github', 'gitlab', 'bitbucket', 'gitea', 'azure'] as const;
type Forge = (typeof FORGES)[number];

const FORGE_NAMES: Record<Forge, RegExp> = {
  github: /github|\.ghe\.com$/i,
  gitlab: /gitlab/i,
  bitbucket: /bitbucket/i,
  gitea: /gitea|forgejo|codeberg/i,
  azure: /^azure(?![\w-]*\.)|dev\.azure\.com$|visualstudio\.com$/i,
};
const SCP_FORM = /^(?:[^@/]+@)?([\w.-]{2,}):(?!\/\/)\/?(.+)$/;

/** A remote's address on the web. The port of an ssh remote says nothing of the web server's. */
function webAddressOf(remote: string): { origin: string; host: string; path: string } | undefined {
  const text = remote.replace(SCP_FORM, 'ssh://$1/$2').replace(/^git\+/, '');
  if (!/^(https?|ssh|git):\/\//i.test(text) || !URL.canParse(text)) return undefined;
  const { protocol, origin, hostname: host, pathname } = new URL(text);
  const parts = pathname.split('/').filter(Boolean);
  if (parts.length < 2) return undefined;
  const path = `/${parts.join('/')}`.replace(/\.git$/, '');
  if (protocol.startsWith('http')) return { origin, host, path };
  if (FORGE_NAMES.azure.test(host) && path.startsWith('/v3/')) {
    return { origin: 'https://dev.azure.com', host, path: path.slice(3).replace(/\/(?=[^/]+$)/, '/_git/') };
  }
  return { origin: `https://${host.replace(/^(alt)?ssh\./, '')}`, host, path };
}

function forgeNamed(name: string): Forge | undefined {
  return FORGES.find((forge) => FORGE_NAMES[forge].test(name));
}

/** The page that lists the commits after `from`, up to `to`. `undefined` where the forge is not known. */
export function commitRangeUrlOf(ci: Ci, from: string, to: string): string | undefined {
  const address = webAddressOf(ci.repositoryUrl?.trim() ?? '');
  if (!address || !from || !to || from === to) return undefined;
  const { origin, host, path } = address;
  const [base, head] = [encodeURIComponent(from), encodeURIComponent(to)];
  // The host outranks the provider, since one service may build a repository that another keeps.
  const forge = path.includes('/_git/') ? 'azure' : (forgeNamed(host) ?? forgeNamed(ci.provider ?? ''));
  switch (forge) {
    case 'github':
    case 'gitea':
      return `${origin}${path}/compare/${base}...${head}`;
    case 'gitlab':
      return `${origin}${path}/-/compare/${base}...${head}`;
    case 'azure':
      return `${origin}${path}/branchCompare?baseVersion=GC${base}&targetVersion=GC${head}&_a=commits`;
    case 'bitbucket': {
      if (host.endsWith('bitbucket.org')) return `${origin}${path}/branches/compare/${head}%0D${base}`;
      const page = path.replace(
        /(?:\/scm|\/projects)?\/([^/]+)(?:\/repos)?\/([^/]+)$/,
        '/projects/$1/repos/$2',
      );
      return `${origin}${page}/compare/commits?sourceBranch=${head}&targetBranch=${base}`;
    }
    case undefined:
      return undefined;
  }
}
