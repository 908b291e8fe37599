"""For students and teachers: check a figure, set and mark exercises, and follow one case down a tree."""
