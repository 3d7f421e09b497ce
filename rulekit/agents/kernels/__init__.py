"""The compiled half of the agents: written once, under numba, and calling any game through its entry points.

`memory` and `structs` lay out the data, and `jit` teaches numba to use them. Every other module is kernel code, which
never allocates and never touches a Python object. Of these, only `memory` and `structs` can be imported without numba.
"""
