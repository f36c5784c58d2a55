"""The Publish menu's commands."""
