"""What the command prints: a run's summary, a node's steps, and query results."""
