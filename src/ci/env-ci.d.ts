declare module 'env-ci' {
  /** In a pull request `branch` is the target, and `prBranch` the source. */
  export interface CiEnv {
    isCi: boolean;
    service?: string;
    slug?: string;
    build?: string;
    buildUrl?: string;
    jobUrl?: string;
    commit?: string;
    branch?: string;
    tag?: string;
    pr?: string;
    isPr?: boolean;
    prBranch?: string;
  }

  export default function envCi(options: { env: Record<string, string> }): CiEnv;
}
