"""The GitHub Action: `countersign check` on a pull request, and its verdict where GitHub shows it."""
