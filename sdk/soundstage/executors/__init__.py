"""Running the code that a model writes, against one environment."""

from soundstage.executors.executor import COMMAND_SECONDS, MAX_OUTPUT, BashExecutor, Execution, Executor, PythonExecutor

__all__ = ["COMMAND_SECONDS", "MAX_OUTPUT", "BashExecutor", "Execution", "Executor", "PythonExecutor"]
