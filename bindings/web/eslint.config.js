// `npm run lint` uses this from the top of the repository, so that it reaches the tests too.
import js from "@eslint/js";
import { fileURLToPath, URL } from "node:url";
import typescript from "typescript-eslint";

export default [
  js.configs.recommended,
  ...typescript.configs.strict,
  ...typescript.configs.strictTypeCheckedOnly.map((config) => ({
    ...config,
    files: ["bindings/web/**/*.ts"],
  })),
  {
    files: ["bindings/web/**/*.ts"],
    languageOptions: {
      parserOptions: {
        project: "tsconfig.json",
        tsconfigRootDir: fileURLToPath(new URL(".", import.meta.url)),
      },
    },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
];
