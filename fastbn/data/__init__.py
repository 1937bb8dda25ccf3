"""The encoded table: its schema, its codes and the arrays that the kernels count."""
