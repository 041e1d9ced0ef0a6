"""The bots' compiled policies. Each is `policy(view, mind) -> card`."""
