import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// What each folder of src/ may import; docs/architecture.md explains the layers.
const LAYERS = {
  model: [],
  watch: [],
  net: [],
  formats: ['model'],
  ledger: ['model'],
  history: ['ledger', 'model'],
  metrics: ['history', 'ledger', 'model'],
  traces: ['ledger', 'net', 'model'],
  ingest: ['watch', 'formats', 'history', 'ledger', 'metrics', 'model'],
  server: ['ingest', 'history', 'metrics', 'ledger', 'model'],
  admin: ['history', 'ledger', 'metrics', 'model'],
  ci: ['config', 'net', 'model'],
  demo: ['config', 'model'],
};

const layerRules = Object.entries(LAYERS).map(([layer, allowed]) => {
  const banned = [...Object.keys(LAYERS), 'config', 'cli'].filter(
    (other) => other !== layer && !allowed.includes(other),
  );
  const pattern = {
    regex: `^(\\.\\./)+(${banned.join('|')})/`,
    message: `src/${layer} may import: ${allowed.join(', ') || 'no other layer'}.`,
  };
  return {
    files: [`src/${layer}/**/*.ts`],
    rules: { 'no-restricted-imports': ['error', { patterns: [pattern] }] },
  };
});

export default defineConfig(
  { ignores: ['dist', '.compiled', 'coverage', '.tools'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { 'no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
  {
    files: ['**/*.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  layerRules,
);
