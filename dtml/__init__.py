"""Decision-theoretic machine learning: the code behind the course's notebooks.

The public names are listed in `__init__.pyi`, and in `dtml.plots`. The modules below are there to be read.
"""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
