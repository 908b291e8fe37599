"""Counting: the SQL that touches rows, a level of the tree at a time."""
