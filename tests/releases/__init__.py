"""What each release promised: its public names, and the files that it wrote."""
