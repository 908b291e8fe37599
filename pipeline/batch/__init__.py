"""Many runs in one go, one for each file or each group of a table, and the files that compare them."""
