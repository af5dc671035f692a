"""Finds faults in labels, and the photos that are most likely mislabeled."""

from photolore.audit.auditing import audit_labels
from photolore.audit.report import Audit, Doubt, Finding, Suspect

__all__ = ["Audit", "Doubt", "Finding", "Suspect", "audit_labels"]
