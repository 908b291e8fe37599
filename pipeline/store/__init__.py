"""Writing and opening the run file."""
