import { expect, it } from 'vitest';
import { commitRangeUrlOf } from '../../src/history/explain/commit-range.js';

const GITHUB = 'https://github.com/acme/shop/compare/a1...b2';
const AZURE =
  'https://dev.azure.com/acme/web/_git/shop/branchCompare?baseVersion=GCa1&targetVersion=GCb2&_a=commits';
const BITBUCKET_SERVER =
  'https://bitbucket.example.com/projects/WEB/repos/shop/compare/commits?sourceBranch=b2&targetBranch=a1';

it.each([
  ['https://github.com/acme/shop', undefined, GITHUB],
  ['https://bot:token@github.com/acme/shop.git/?token=1#top', 'jenkins', GITHUB],
  ['git@github.com:acme/shop.git', 'gitlab', GITHUB],
  ['ssh://git@ssh.github.com:443/acme/shop.git', undefined, GITHUB],
  ['git+https://github.com/acme/shop.git', undefined, GITHUB],
  [
    'https://code.example.com:8443/a/b/shop',
    'gitlab',
    'https://code.example.com:8443/a/b/shop/-/compare/a1...b2',
  ],
  [
    'ssh://git@gitlab.example.com:2222/a/shop.git',
    undefined,
    'https://gitlab.example.com/a/shop/-/compare/a1...b2',
  ],
  ['http://code.example.com/acme/shop', 'gitea', 'http://code.example.com/acme/shop/compare/a1...b2'],
  ['git@bitbucket.org:acme/shop.git', undefined, 'https://bitbucket.org/acme/shop/branches/compare/b2%0Da1'],
  ['https://bitbucket.example.com/scm/WEB/shop.git', undefined, BITBUCKET_SERVER],
  ['https://bitbucket.example.com/projects/WEB/repos/shop', undefined, BITBUCKET_SERVER],
  ['https://acme@dev.azure.com/acme/web/_git/shop', undefined, AZURE],
  ['git@ssh.dev.azure.com:v3/acme/web/shop', undefined, AZURE],
  ['https://code.example.com/acme/shop', 'jenkins', undefined],
  ['/srv/git/shop.git', 'github', undefined],
  ['javascript:alert(1)', 'github', undefined],
  [undefined, 'github', undefined],
])('links the commits of %s built by %s', (repositoryUrl, provider, link) => {
  expect(commitRangeUrlOf({ repositoryUrl, provider }, 'a1', 'b2')).toBe(link);
});

it('has no link where no commit lies between', () => {
  expect(commitRangeUrlOf({ repositoryUrl: 'https://github.com/acme/shop' }, 'a1', 'a1')).toBeUndefined();
});
