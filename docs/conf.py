"""Sphinx settings for the book. book.py prepares its sources in build/source."""

project = html_title = "scdlib"
author = "the scdlib maintainers"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
exclude_patterns = ["**/.ipynb_checkpoints"]

myst_enable_extensions = ["colon_fence", "dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
nb_execution_mode = "off"
nb_merge_streams = True
nb_render_markdown_format = "myst"

default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_use_ivar = True

html_theme = "furo"
html_static_path = ["site.css", "../build/source/_static"]
html_css_files = ["figures.css", "site.css"]
html_js_files = [("figures.js", {"defer": "defer"})]
html_show_copyright = html_use_index = html_domain_indices = html_copy_source = False
mathjax_path = "mathjax/startup.js"
mathjax4_config = {
    "loader": {
        "load": ["input/tex", "output/chtml", "a11y/assistive-mml"],
        "paths": {"fonts": "[mathjax]"},  # in the book, so that it needs no other host
    },
    "output": {"font": "mathjax-tex"},
}
