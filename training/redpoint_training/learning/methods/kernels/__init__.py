"""The compiled part of making data: expert iteration's labels, and self-play's decisions."""
