"""Running tasks on threads, processes or a Ray cluster."""
