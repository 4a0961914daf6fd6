"""Figures, tables, the report and LaTeX, from judged results alone."""
