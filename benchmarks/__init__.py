"""Measurements beside a peer. Run each as `python -m benchmarks.NAME`."""

from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
