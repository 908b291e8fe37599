"""Bytes to cells: a reader for each format, and where the table lies in a file."""
