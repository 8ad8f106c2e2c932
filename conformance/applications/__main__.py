"""Calls one function of one application's module, and prints what it returns as JSON."""

import importlib
import json
import sys

module, function = sys.argv[1:]
print(json.dumps(getattr(importlib.import_module(f"{__package__}.{module}"), function)()))
