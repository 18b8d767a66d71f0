"""`panel`: from a list of names, a table of results or a table of samples, to diseases."""
