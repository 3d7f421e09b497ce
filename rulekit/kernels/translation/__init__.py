"""From a kernel's Python to LLVM text.

Kernel code is C in Python's spelling: numbers and pointers, `if`, `while`, `for … in range`, and calls of annotated
functions. So it translates line by line, with nothing to infer but the types of locals. A general compiler of Python,
such as numba, takes ten times as long over the same code, and a new user would wait for that before the first game.
"""
