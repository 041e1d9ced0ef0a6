"""What a seat knows, and what it can work out: worlds, odds and beliefs."""
