"""The bots' compiled policies. Each is `policy(view, workspace) -> card`."""
