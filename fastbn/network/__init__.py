"""Networks with probabilities: fitting, sampling, queries and file formats."""
