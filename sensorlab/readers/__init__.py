"""Read files as labs save them. What is unclear gets a message, never a guess.

``sheets`` turns a file into rows of text, ``headers`` and ``tables`` find the header and the data
among them, and ``numerals`` turns text into numbers. The other modules know what the columns mean.
"""

from sensorlab.readers.calibration import read_calibration
from sensorlab.readers.series import read_series

__all__ = ["read_calibration", "read_series"]
