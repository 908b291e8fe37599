"""Decision trees learned with SQL, with all the arithmetic on show."""
