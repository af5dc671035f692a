"""RocksDB: the facts about each photo, the methods' tables, and how far Kafka has been read."""
