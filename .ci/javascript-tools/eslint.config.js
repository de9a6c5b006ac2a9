import js from "@eslint/js";

export default [
  {
    files: ["*.cjs"],
    rules: { "no-redeclare": "error" },
  },
  {
    files: ["runtime/*.js", "tests/*.mjs"],
    rules: {
      ...js.configs.recommended.rules,
      eqeqeq: "error",
      "no-shadow": "error",
      "prefer-const": "error",
      // Colour codes are control characters.
      "no-control-regex": "off",
    },
  },
  {
    files: ["runtime/*.js"],
    languageOptions: { ecmaVersion: 2022, globals: { console: "readonly", TextEncoder: "readonly" } },
  },
  {
    // The one file that may ask whether it runs under node.
    files: ["runtime/api.js"],
    languageOptions: { globals: { module: "readonly", require: "readonly", process: "readonly" } },
  },
];
