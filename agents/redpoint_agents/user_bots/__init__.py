"""A user's own bot: loading it, reseeding it and taking its fingerprint."""
