"""The HTTP API. Routes are thin: rules and rights are in grader.course."""
