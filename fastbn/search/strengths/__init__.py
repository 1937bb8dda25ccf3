"""What many graphs of one table say of each arc: the answer of the bootstrap and of the posterior."""
