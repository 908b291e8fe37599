"""`gaintree app`: the Python API behind a web server that only this computer's user can reach."""
