"""The settings of the documentation site: sphinx-build -W docs build/site"""

from redpoint_env import __version__

project = "redpoint-env"
release = __version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 3
default_role = "code"  # Docstrings mark code as Markdown does.

autodoc_default_options = {"members": True}
autodoc_inherit_docstrings = False
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_use_ivar = True
