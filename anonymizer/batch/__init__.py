"""Drives the engine over files, folders and pipes, with workers."""
