"""Workbooks and CSV files as tables, for the readers whose format is one."""
