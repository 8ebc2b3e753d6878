"""The widgets that are fully live in the web edition, where Python has NumPy and nothing else.

Each is an ``Explorer``, which describes its controls and draws its own axes on a ``Sketch``.
``widgets.live_panel`` shows one in JupyterLab, and the web edition runs the same code in the page.
"""
