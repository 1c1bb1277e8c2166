"""One HTML file with the tables, the curves and the examples. It works offline."""
