"""Frame records, the frame log, statistics and reports."""
