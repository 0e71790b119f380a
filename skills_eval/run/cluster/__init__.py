"""Runs trials on a Dask cluster. Imported only for `--cluster`."""
