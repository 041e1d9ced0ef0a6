"""The bots' compiled policies. Each is a function `policy(view, workspace) -> card`.

A policy finds its own options at the address `workspace.settings`, draws its random numbers from
`workspace.rng`, and writes each legal card's value into `workspace.values`.
"""
