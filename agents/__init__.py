"""The Faust app and its agents (intake, learner, annotator), on Kafka or embedded."""
