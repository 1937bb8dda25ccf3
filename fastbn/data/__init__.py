"""Tables: reading, encoding and the arrays that the kernels count."""
