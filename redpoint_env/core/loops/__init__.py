"""Python's ways into the core: for one deal, and for many."""
