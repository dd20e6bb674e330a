"""Takes documents through the pipeline, and files through their formats."""
