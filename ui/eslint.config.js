// For all of the project's JavaScript and TypeScript. `scripts/lint` runs it from the root.
import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

const readOnly = (...names) => Object.fromEntries(names.map((name) => [name, "readonly"]));

export default defineConfig(
  { ignores: ["**/dist", "**/api/bindings.ts", "**/.venv", "target"] },
  js.configs.recommended,
  typescript.configs.strict,
  {
    plugins: { "react-hooks": reactHooks },
    rules: {
      "react-hooks/rules-of-hooks": "error",
      "react-hooks/exhaustive-deps": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: "JSXAttribute[name.name='dangerouslySetInnerHTML'], MemberExpression[property.name='innerHTML']",
          message: "Tool and model output is data: render it as text.",
        },
      ],
    },
  },
  { files: ["**/*.mjs", "scripts/evaluate"], languageOptions: { globals: globals.node } },
  { files: ["tests/window/**/*.js"], languageOptions: { globals: { ...globals.browser, ...readOnly("arguments") } } },
  {
    files: ["**/sandbox/js/*.js"],
    languageOptions: { globals: readOnly("atob", "btoa", "DOMException", "performance") },
  },
  { files: ["**/sample/*.js"], languageOptions: { globals: readOnly("tools", "extract") } },
);
