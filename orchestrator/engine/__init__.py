"""Drive the agents of one run through the graph."""
