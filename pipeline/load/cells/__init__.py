"""Cells to values: numbers, dates and categories, as people write them."""
