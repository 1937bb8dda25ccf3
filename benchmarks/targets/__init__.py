"""Named measurements of the targets for speed and memory. Each yields the lines of a Markdown table."""
