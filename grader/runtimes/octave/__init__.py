"""MATLAB code on GNU Octave."""

from grader.runtimes.octave.runtime import OctaveRuntime

__all__ = ["OctaveRuntime"]
