"""Engines run statements. What differs between them is kept here."""
