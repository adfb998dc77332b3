"""A driver calls the student's function and turns what it gives into arrays.

Each is a module with `call(function, name, arguments, options) -> Result`.
"""
