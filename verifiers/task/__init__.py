"""Read a task's Markdown: its blocks, its gist and, if it is long, its parts."""
