"""`learn`, its result, the methods' settings and one driver for each method."""
