// Shared parts. `Code`, `Markdown` and `Prompts` are heavy: import them from their own files.
export * from "./Button";
export * from "./Dialog";
export * from "./Form";
export * from "./Indicators";
export * from "./Layout";
export * from "./Menu";
export * from "./Name";
export * from "./Panes";
export * from "./States";
export * from "./Tabs";
export * from "./Toasts";
export * from "./VirtualList";
