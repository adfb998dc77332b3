"""What several kinds of check share: verdicts, readings of evidence, wording and pictures."""
