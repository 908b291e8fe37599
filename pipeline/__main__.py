"""`python -m gaintree` is the `gaintree` command."""

from .cli import main

main()
