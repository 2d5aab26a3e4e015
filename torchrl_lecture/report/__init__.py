"""Figures and tables from run folders. It reads their plain files, and runs no code of theirs."""
