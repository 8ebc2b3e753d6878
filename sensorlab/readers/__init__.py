"""Read files as labs save them. What is unclear gets a message, never a guess.

``sheets`` turns a file into rows of text, ``headers``, ``remarks`` and ``tables`` find the header
and the data among them, ``numerals`` turns text into numbers, and ``overloads`` finds the numbers
that are no readings. The other modules know what the columns mean.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
