"""Kernels: hot loops that are written once in Python, compiled through LLVM, and call any game's entry points.

Kernel code never allocates and never touches a Python object. Python lays out its data (`memory`), marks its functions
(`jit`), and gives it a machine to call (`engine`) with a description of the game (`rules`). Importing kernel code is
cheap, since a kernel is translated (`translation`) or fetched from the cache (`bridge`) only when it first has to run.
"""
