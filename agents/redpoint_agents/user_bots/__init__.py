"""A user's own bot in a file: loading it, and taking the digest of its files."""
