import js from '@eslint/js';

// A page's scripts are joined into one, and share their top-level names. TypeScript checks those.
export default [
  js.configs.recommended,
  {
    languageOptions: {ecmaVersion: 2023, sourceType: 'script'},
    rules: {
      'no-undef': 'off',
      'no-unused-vars': ['error', {vars: 'local'}],
      'no-var': 'error',
      'prefer-const': 'error',
      'eqeqeq': ['error', 'always', {null: 'ignore'}],
      'no-eval': 'error',
      'no-implied-eval': 'error',
      'max-lines-per-function': ['error', 80],
      // Users' text stays text.
      'no-restricted-properties': ['error', {property: 'innerHTML'}, {property: 'outerHTML'},
        {property: 'insertAdjacentHTML'}, {object: 'document', property: 'write'}],
    },
  },
];
