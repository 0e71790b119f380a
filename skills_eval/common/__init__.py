"""What every package uses: paths, digests, the masking of secrets and the message catalogue."""
