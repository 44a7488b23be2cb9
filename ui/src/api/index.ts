// The workbench as the UI sees it: commands, queries that follow events, and the desktop's dialogs.
export type * from "./bindings";
export * from "./commands";
export * from "./desktop";
export * from "./downloads";
export * from "./events";
export * from "./queries";
