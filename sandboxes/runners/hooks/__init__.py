"""Files that run inside a sandbox. The host only reads them.

The Python ones load into the project's own interpreter, however old, and import next to nothing: hence no
annotations and no pathlib.
"""
