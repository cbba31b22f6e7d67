"""Runs a solution: `python solutions/solve.py MODULE VALUES`, where VALUES are those of the prompt, as JSON."""

import json
import sys
from importlib import import_module

if __name__ == "__main__":
    print(import_module(sys.argv[1]).solve(json.loads(sys.argv[2])))
