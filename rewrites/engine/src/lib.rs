//! Patterns, pattern sets and their drivers, for any pliron dialect.
