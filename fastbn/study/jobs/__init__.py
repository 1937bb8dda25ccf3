"""One way to run many jobs, on this machine or on a cluster."""
