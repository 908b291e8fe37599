"""One run, from a loaded table to a filled run file: count, learn, prune, judge and store."""
