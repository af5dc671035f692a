# Debezium's change events. The row's columns are read as a table's header is.
within: [after, before]
only: {op: [c, r, u, d]}
withdraw: {op: d}
