"""Reports, drawn from the run file and nothing else."""
