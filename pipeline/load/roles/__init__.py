"""Values to roles: which column is the target, which are features, and which are set aside."""
