"""Readers for the files that people bring: tables, workbooks, JSON, dumps and corpora."""
