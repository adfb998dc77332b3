"""What checks of every kind share: their base, verdicts, wording and pictures."""
