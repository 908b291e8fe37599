"""From a source to a typed table, with a role for each column."""
