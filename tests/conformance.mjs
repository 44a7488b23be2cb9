// Starts the MCP conformance suite. It imports `fs.globSync`, which Node 20 lacks and no client scenario calls.
import { register } from "node:module";

const module = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
const fs = module('import fs from "node:fs"; export * from "node:fs"; export const globSync = fs.globSync;');
register(
  module(`export const resolve = (name, from, next) =>
    next(name === "fs" && from.parentURL.includes("/conformance/dist/") ? ${JSON.stringify(fs)} : name);`),
);
await import("./node_modules/@modelcontextprotocol/conformance/dist/index.js");
