"""Parts of a procedure that any paradigm can use: orders, sides, random streams and the criterion."""
