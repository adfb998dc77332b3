"""What the checks of tabular learners share: probes, replays, diagnoses and calibration."""
