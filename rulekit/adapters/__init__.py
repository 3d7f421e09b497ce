"""Any game or variant as a PettingZoo environment, or as an OpenSpiel game. Each needs its extra to be installed."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
