"""Making a space from monolingual vectors."""

METHOD_NAMES = (
    "auto", "proc", "proc-b", "cca", "rcsls", "vecmap", "muse", "icp", "cl-wt", "cl-unsup", "cl-cd", "aligned",
)  # fmt: skip
"""The keys of `methods.METHODS`, which `--help` has no time to import."""
