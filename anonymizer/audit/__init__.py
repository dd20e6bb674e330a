"""The audit reports, which observe a run."""
