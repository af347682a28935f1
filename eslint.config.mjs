import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['bazel-*'] },
  js.configs.recommended,
  { files: ['**/*.js'], languageOptions: { globals: globals.browser } },
  { files: ['agent/**/*.js'], languageOptions: { sourceType: 'script' } },
  { files: ['**/*.mjs', '**/*.cjs'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
