# Raise it when a rule changes, so that replay knows which ads were read by an older one.
VERSION = 3
