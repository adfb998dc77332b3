"""The staff pages. They call what the API calls, and hold no rule of their own."""

from grader.web.pages import assignment, courses, entrance, exports, files, similar, submission

ROUTERS = tuple(part.router for part in (entrance, courses, assignment, exports, similar, submission, files))
