"""Raw dumps to clean parquet shards, one folder a year."""
