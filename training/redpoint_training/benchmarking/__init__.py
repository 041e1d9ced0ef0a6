"""The benchmark: three fixed tasks for a learning method, and one report. See docs/benchmark.md.

A *method* is a user's function `learn(task, seed)`. A *run* is one call of it: one task with one
seed. `suite` fixes what is measured, `task` is what a method is handed, `one_run` trains and scores
a run, `running` shares the runs out and keeps them, and `result` adds them up.
"""

from redpoint_training.benchmarking.budget import BudgetSpentError
from redpoint_training.benchmarking.result import BenchmarkResult, load_benchmark
from redpoint_training.benchmarking.running import benchmark
from redpoint_training.benchmarking.task import Task

__all__ = ["BenchmarkResult", "BudgetSpentError", "Task", "benchmark", "load_benchmark"]
