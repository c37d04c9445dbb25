"""Results become documents, and documents become text, pages and workbooks.

`documents` decides what is said and `render` how it looks in each medium, so the
terminal, Markdown, HTML and XLSX cannot disagree.
"""
