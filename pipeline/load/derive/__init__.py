"""Columns computed from the row: those of --derive, the parts of dates, and times of day."""
