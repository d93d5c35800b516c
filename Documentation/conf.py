# SPDX-License-Identifier: MIT
"""Sphinx's settings. 'make docs' supplies the version and the headers' text."""

project: str = "peerprobe"
highlight_language: str = "none"
# It would turn the -- of an option into a dash.
smartquotes: bool = False

html_theme: str = "alabaster"
html_theme_options: dict[str, str] = {"page_width": "75em", "body_max_width": "none"}
html_show_copyright: bool = False
html_copy_source: bool = False
html_static_path: list[str] = ["kernel-doc.css"]
html_css_files: list[str] = html_static_path
