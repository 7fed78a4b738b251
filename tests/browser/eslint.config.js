import js from "@eslint/js";

const PARSES_MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML", "write"];

export default [
  js.configs.recommended,
  // tsc finds undefined names in the page, and running the tests finds them there.
  { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error", "no-eval": "error" } },
  {
    // The page's scripts are joined into one, so they share their top-level names.
    files: ["src/report/page/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      "no-unused-vars": ["error", { vars: "local" }],
      "no-restricted-properties": ["error", ...PARSES_MARKUP.map((property) => ({ property }))],
    },
  },
];
