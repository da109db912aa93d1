"""The stages from stored records to reports, their Luigi tasks and the command line."""
