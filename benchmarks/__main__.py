import importlib
import os
import sys

SECTIONS = (
    "kernels",
    "styles",
    "parts",
    "environments",
    "arms",
    "features",
    "commands",
    "waiting",
    "errors",
    "rates",
    "search",
)

for name in sys.argv[1:] or SECTIONS:
    if name not in SECTIONS:
        sys.exit(f"choose from {', '.join(SECTIONS)}")
    cores = os.sched_getaffinity(0)
    if name not in ("features", "commands", "waiting"):
        os.sched_setaffinity(0, {min(cores)})
    importlib.import_module(f"benchmarks.{name}").main()
    os.sched_setaffinity(0, cores)
