"""From files and frames to columns: formats, headers, kinds of column and bins."""
