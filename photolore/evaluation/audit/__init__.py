"""Finds faults in labels, and the photos that are most likely mislabeled."""

from photolore.evaluation.audit.auditing import audit_labels
from photolore.evaluation.audit.report import Audit, Doubt, Finding, Suspect

__all__ = ["Audit", "Doubt", "Finding", "Suspect", "audit_labels"]
