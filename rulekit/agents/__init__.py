"""Computer players that see only their own seat's log.

Names are imported on first use, and kernels are compiled only when a search or the sampler runs.
"""

import lazy_loader

# The names are listed in __init__.pyi, which type checkers read too.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
