"""Grids of language pairs, spaces and models, and their tables and report."""

from pathlib import Path

SHIPPED = Path(__file__).parent / "configs"
