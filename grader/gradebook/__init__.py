"""Rosters in and grades out, in the files of Canvas, Moodle and Gradescope."""
