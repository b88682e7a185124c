"""Speed and memory, as ratios measured side by side. docs/benchmarks.md gives the results."""
