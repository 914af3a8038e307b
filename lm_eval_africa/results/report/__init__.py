"""`report`: runs as a page, a table or a figure."""
