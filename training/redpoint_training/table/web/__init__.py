"""The Python behind the front end, whether that runs in a browser's tab, a notebook or a file.

The front end is in ../front/. It sends `messages` as JSON, and draws the `replies`.
"""
