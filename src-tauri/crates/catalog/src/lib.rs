//! Tool names, argument checks, search and TypeScript signatures.
