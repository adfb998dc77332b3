"""The spec: its model, and how a folder or an upload becomes one."""
