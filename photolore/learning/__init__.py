"""From a label to counts: intake, facts, examples, counts, and the dataset that methods fit."""
