"""The native back end: the IR as LLVM text, and that text as machine code."""
