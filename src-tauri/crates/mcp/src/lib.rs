//! MCP servers: launch, connections and sign-in.
