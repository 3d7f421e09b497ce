"""Help for authors. `Service` answers an editor's questions in offsets and plain objects, and knows no protocol.

The language server and the workbench's editor both stand on it.
"""
