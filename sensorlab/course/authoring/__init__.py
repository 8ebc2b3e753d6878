"""Tools for whoever writes the lessons. No lesson imports them."""
