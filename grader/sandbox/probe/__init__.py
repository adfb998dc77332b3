"""The small programs that the audit runs inside the sandbox. They import nothing of Bellmark's."""
