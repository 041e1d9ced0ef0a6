import js from "@eslint/js";

export default [
  js.configs.recommended,
  { files: ["**/*.js"], languageOptions: { sourceType: "script" } },
  { files: ["**/widget.js"], languageOptions: { sourceType: "module" } },
  {
    rules: {
      // The scripts share one scope. TypeScript reads them together, so it finds unknown names.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      "no-empty": ["error", { allowEmptyCatch: true }],
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      // Users' words stay text.
      "no-eval": "error",
      "no-new-func": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
